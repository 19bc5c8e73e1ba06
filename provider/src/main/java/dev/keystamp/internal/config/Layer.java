package dev.keystamp.internal.config;

import java.net.URL;
import java.util.Map;

/** The checked settings from one place, for a framework that ranks such places by its own rules. */
public final class Layer {
  private static final String DEFAULT_FILE = "keystamp.properties";

  final SettingsSource source;

  private Layer(SettingsSource source) {
    this.source = source;
  }

  /** The keys that start with {@code keystamp.}. Errors name the origin. */
  public static Layer ofProperties(Map<String, String> properties, String origin) {
    return new Layer(SettingsSource.of(properties, origin));
  }

  /** The same, where a setting that names a class may hold an object of it instead. */
  public static Layer ofObjects(Map<String, ?> properties, String origin) {
    return new Layer(SettingsSource.of(properties, origin));
  }

  /** The {@code KEYSTAMP_} variables. */
  public static Layer ofEnvironment(Map<String, String> variables) {
    return new Layer(Environment.read(variables));
  }

  /** The first {@code keystamp.properties} on the class path, if there is one. */
  public static Layer ofDefaultFile(ClassLoader loader) {
    URL file = loader.getResource(DEFAULT_FILE);
    return new Layer(
        file == null
            ? new SettingsSource()
            : SettingsFile.read(file, Messages.printable(file.toString())));
  }

  /** Whether this sets a manager's setting, or a cache setting for every cache. */
  public boolean sets(Setting setting) {
    return source.general().containsKey(setting);
  }
}
