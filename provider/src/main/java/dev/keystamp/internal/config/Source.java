package dev.keystamp.internal.config;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** The settings from one place, each checked as it is added. */
final class Source {
  private final Map<Selector, Map<Setting, Value>> groups = new LinkedHashMap<>();

  /** Takes the keys that start with {@code keystamp.} and ignores the others. */
  static Source of(Map<String, String> properties, String origin) {
    Source source = new Source();
    new TreeMap<>(properties)
        .forEach(
            (key, text) -> {
              if (Key.isOurs(key)) {
                source.add(Key.parse(key, origin), key, text, origin);
              }
            });
    return source;
  }

  /** Takes cache settings by their bare names. */
  static Source ofOverrides(Map<String, String> overrides, String origin) {
    Source source = new Source();
    overrides.forEach(
        (name, text) ->
            source.add(
                new Key(Selector.ALL, Key.cacheSetting(name, 0, origin)), name, text, origin));
    return source;
  }

  /** Our properties as text, with their defaults and with values that were put as objects. */
  static Map<String, String> asText(Properties properties) {
    Map<String, String> text = new TreeMap<>();
    for (String key : properties.stringPropertyNames()) {
      text.put(key, properties.getProperty(key, ""));
    }
    properties.forEach(
        (key, value) -> {
          if (key instanceof String name && Key.isOurs(name)) {
            text.put(name, value instanceof char[] chars ? new String(chars) : value.toString());
          }
        });
    return text;
  }

  void add(Key key, String written, String text, String origin) {
    Value value = new Value(key.setting(), written, text, origin);
    Parsers.check(value);
    Value earlier =
        groups
            .computeIfAbsent(key.selector(), selector -> new EnumMap<>(Setting.class))
            .put(key.setting(), value);
    if (earlier != null && !earlier.text().equals(text)) {
      throw value.invalid("it is set twice, with another value as " + earlier + ". Remove one");
    }
  }

  /** The values for each selector. */
  Map<Selector, Map<Setting, Value>> groups() {
    return groups;
  }

  /** The manager's values, and the defaults for every cache. */
  Map<Setting, Value> general() {
    return groups.getOrDefault(Selector.ALL, Map.of());
  }
}
