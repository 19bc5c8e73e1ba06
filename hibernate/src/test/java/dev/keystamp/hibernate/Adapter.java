package dev.keystamp.hibernate;

import dev.keystamp.KeystampCachingProvider;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** The ways to put Hibernate on Keystamp. */
enum Adapter {
  /** Hibernate's own hibernate-jcache on the provider. */
  STOCK,
  KEYSTAMP,
  KEYSTAMP_NEAR;

  static final String FACTORY = "hibernate.cache.region.factory_class";

  /** Hibernate's properties for this adapter. Each adapter keeps its own data in Redis. */
  Map<String, Object> properties(String redis) {
    Map<String, Object> properties = new HashMap<>();
    if (this == STOCK) {
      Properties settings = new Properties();
      settings.put("keystamp.prefix", name());
      settings.put("keystamp.timeout", "20s");
      properties.put(FACTORY, "jcache");
      properties.put(
          "hibernate.javax.cache.cache_manager",
          new KeystampCachingProvider().getCacheManager(URI.create(redis), null, settings));
    } else {
      properties.put(FACTORY, "keystamp");
      properties.put(KeystampRegionFactory.URI, redis);
      properties.put("hibernate.keystamp.timeout", "20s");
      properties.put("hibernate.keystamp.prefix", name());
      properties.put("keystamp.defaults.near.max-entries", this == KEYSTAMP ? 0 : 1000);
    }
    return properties;
  }
}
