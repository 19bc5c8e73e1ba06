package dev.keystamp.internal.config;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;

/** Values laid over one another, with the catalogue's defaults at the bottom. */
final class Merged {
  private final Map<Setting, Value> values = new EnumMap<>(Setting.class);

  void putAll(Map<Setting, Value> later) {
    values.putAll(later);
  }

  void reset(Setting setting) {
    values.remove(setting);
  }

  boolean isSet(Setting setting) {
    return values.containsKey(setting);
  }

  Value get(Setting setting) {
    return values.getOrDefault(setting, Value.defaultOf(setting));
  }

  <T> T get(Setting setting, Function<String, T> parser) {
    return get(setting).as(parser);
  }
}
