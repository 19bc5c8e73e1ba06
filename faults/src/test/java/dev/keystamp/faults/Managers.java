package dev.keystamp.faults;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.net.URI;
import java.util.Properties;
import java.util.UUID;
import javax.cache.Caching;

/** Managers in the test's own JVM. */
final class Managers {
  private Managers() {}

  /** A manager of its own. Each setting is {@code name=value}, without {@code keystamp.}. */
  static KeystampCacheManager open(String url, String... settings) {
    Properties properties = new Properties();
    properties.setProperty("keystamp.url", url);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      properties.setProperty("keystamp." + parts[0], parts[1]);
    }
    return Caching.getCachingProvider()
        .getCacheManager(URI.create("keystamp:" + UUID.randomUUID()), null, properties)
        .unwrap(KeystampCacheManager.class);
  }

  static KeystampCache<Integer, Row> rows(KeystampCacheManager manager, String name) {
    return manager.createCache(name, new KeystampConfiguration<>());
  }

  static KeystampConfiguration<Integer, Row> indexed() {
    return new KeystampConfiguration<Integer, Row>().addIndex(Row.BY_EMAIL).addIndex(Row.BY_TEAM);
  }
}
