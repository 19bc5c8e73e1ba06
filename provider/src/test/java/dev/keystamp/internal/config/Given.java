package dev.keystamp.internal.config;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import javax.cache.CacheException;

/** Sources for one load, untouched by this process's environment and class path. */
final class Given {
  private final Map<String, String> environment = new HashMap<>();
  private final Map<String, String> system = new HashMap<>();
  private final Map<String, URL> resources = new HashMap<>();
  final Properties properties = new Properties();
  private URI uri = Settings.DEFAULT_URI;

  static Given properties(String... pairs) {
    Given given = new Given();
    given.properties.putAll(pairs(pairs));
    return given;
  }

  Given environment(String... pairs) {
    environment.putAll(pairs(pairs));
    return this;
  }

  Given system(String... pairs) {
    system.putAll(pairs(pairs));
    return this;
  }

  Given resource(String name, URL url) {
    resources.put(name, url);
    return this;
  }

  Given uri(Object value) {
    uri = URI.create(value.toString());
    return this;
  }

  Settings load() {
    ClassLoader loader =
        new ClassLoader(Given.class.getClassLoader()) {
          @Override
          public URL getResource(String name) {
            return resources.get(name);
          }
        };
    return Settings.load(uri, loader, properties, environment, system);
  }

  ConnectionSettings connection() {
    return load().connection();
  }

  CacheSettings cache(String name) {
    return load().cache(name, Map.of());
  }

  /** All that a log would show of the refusal, causes included. */
  String error() {
    StringWriter trace = new StringWriter();
    assertThatExceptionOfType(CacheException.class)
        .isThrownBy(this::load)
        .actual()
        .printStackTrace(new PrintWriter(trace));
    return trace.toString().replaceAll("(?m)^\tat .*\\R", "");
  }

  private static Map<String, String> pairs(String... pairs) {
    Map<String, String> map = new HashMap<>();
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      map.put(parts[0], parts.length == 1 ? "" : parts[1]);
    }
    return map;
  }
}
