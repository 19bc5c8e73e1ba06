package dev.keystamp.internal.config;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The settings from one place, each checked as it is added. */
final class SettingsSource {
  private static final Pattern QUOTED = Pattern.compile("(?s)\\s*([\"'])(.*)\\1\\s*");

  private final Map<Selector, Map<Setting, SettingValue>> groups = new LinkedHashMap<>();
  private final List<String> partsOfAUrl = new ArrayList<>();

  /** Takes the keys that start with {@code keystamp.} and ignores the others. */
  static SettingsSource of(Map<String, ?> properties, String origin) {
    SettingsSource source = new SettingsSource();
    new TreeMap<>(properties)
        .forEach(
            (key, given) -> {
              if (SettingKey.isOurs(key)) {
                source.addGiven(SettingKey.parse(key, origin), key, given, origin);
              }
            });
    return source;
  }

  /** Takes cache settings by their bare names. */
  static SettingsSource ofOverrides(Map<String, String> overrides, String origin) {
    SettingsSource source = new SettingsSource();
    overrides.forEach(
        (name, text) ->
            source.add(
                new SettingKey(Selector.ALL, SettingKey.cacheSetting(name, 0, origin)),
                name,
                text,
                origin));
    return source;
  }

  /** Our properties, with their defaults and with values that were put as objects. */
  static Map<String, Object> entries(Properties properties) {
    Map<String, Object> entries = new TreeMap<>();
    for (String key : properties.stringPropertyNames()) {
      entries.put(key, properties.getProperty(key, ""));
    }
    properties.forEach(
        (key, value) -> {
          if (key instanceof String name && SettingKey.isOurs(name)) {
            entries.put(name, value);
          }
        });
    return entries;
  }

  /** An object counts as its text, unless the setting names a class. */
  private void addGiven(SettingKey key, String written, Object given, String origin) {
    if (key.setting().type() == Setting.Type.CLASS && !(given instanceof CharSequence)) {
      add(key, new SettingValue(key.setting(), written, given.getClass().getName(), origin, given));
    } else {
      add(
          key,
          written,
          given instanceof char[] chars ? new String(chars) : given.toString(),
          origin);
    }
  }

  void add(SettingKey key, String written, String given, String origin) {
    add(key, new SettingValue(key.setting(), written, unquoted(key.setting(), given), origin));
  }

  private void add(SettingKey key, SettingValue value) {
    Parsers.check(value);
    SettingValue earlier =
        groups
            .computeIfAbsent(key.selector(), selector -> new EnumMap<>(Setting.class))
            .put(key.setting(), value);
    if (earlier != null && !earlier.text().equals(value.text())) {
      throw value.invalid("it is set twice, with another value as " + earlier + ". Remove one");
    }
  }

  /**
   * A Docker env file or a framework's properties file leaves quotes in a value. They go, unless
   * they could be part of it.
   */
  private static String unquoted(Setting setting, String text) {
    Matcher quoted = QUOTED.matcher(text);
    return switch (setting.type()) {
      case NAME, TEXT, SECRET -> text;
      default -> quoted.matches() ? quoted.group(2) : text;
    };
  }

  /** Notes a variable such as {@code KEYSTAMP_PORT}, which is no setting. */
  void addPartOfAUrl(String variable) {
    partsOfAUrl.add(variable);
  }

  List<String> partsOfAUrl() {
    return partsOfAUrl;
  }

  /** The values for each selector. */
  Map<Selector, Map<Setting, SettingValue>> groups() {
    return groups;
  }

  /** The manager's values, and the defaults for every cache. */
  Map<Setting, SettingValue> general() {
    return groups.getOrDefault(Selector.ALL, Map.of());
  }
}
