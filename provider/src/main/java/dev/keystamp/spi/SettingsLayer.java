package dev.keystamp.spi;

import dev.keystamp.internal.config.Layer;
import dev.keystamp.internal.config.Setting;
import java.util.Arrays;
import java.util.Map;

/**
 * The settings from one place, for a framework that ranks such places by its own rules. Making a
 * layer checks it: a bad key or value is a {@link javax.cache.CacheException} that names both it
 * and its origin.
 */
public final class SettingsLayer {
  final Layer layer;

  private SettingsLayer(Layer layer) {
    this.layer = layer;
  }

  /** The keys that start with {@code keystamp.}. Errors name the origin. */
  public static SettingsLayer ofProperties(Map<String, String> properties, String origin) {
    return new SettingsLayer(Layer.ofProperties(properties, origin));
  }

  /** The same, where a setting that names a class may hold an object of it instead. */
  public static SettingsLayer ofObjects(Map<String, ?> properties, String origin) {
    return new SettingsLayer(Layer.ofObjects(properties, origin));
  }

  /** The {@code KEYSTAMP_} variables. */
  public static SettingsLayer ofEnvironment(Map<String, String> variables) {
    return new SettingsLayer(Layer.ofEnvironment(variables));
  }

  /** The first {@code keystamp.properties} on the class path, if there is one. */
  public static SettingsLayer ofDefaultFile(ClassLoader loader) {
    return new SettingsLayer(Layer.ofDefaultFile(loader));
  }

  /** Whether this layer sets the setting with this {@linkplain SettingDescription#key key}. */
  public boolean sets(String key) {
    return Arrays.stream(Setting.values())
        .anyMatch(setting -> setting.key().equals(key) && layer.sets(setting));
  }
}
