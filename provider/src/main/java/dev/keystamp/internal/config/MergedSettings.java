package dev.keystamp.internal.config;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;

/** Values laid over one another, with the catalogue's defaults at the bottom. */
final class MergedSettings {
  private final Map<Setting, SettingValue> values = new EnumMap<>(Setting.class);

  void putAll(Map<Setting, SettingValue> later) {
    values.putAll(later);
  }

  void reset(Setting setting) {
    values.remove(setting);
  }

  boolean isSet(Setting setting) {
    return values.containsKey(setting);
  }

  SettingValue get(Setting setting) {
    return values.getOrDefault(setting, SettingValue.defaultOf(setting));
  }

  <T> T get(Setting setting, Function<String, T> parser) {
    return get(setting).as(parser);
  }
}
