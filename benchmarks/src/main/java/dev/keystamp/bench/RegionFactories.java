package dev.keystamp.bench;

import java.util.Map;
import org.hibernate.boot.registry.StandardServiceRegistry;
import org.redisson.api.RedissonClient;
import org.redisson.hibernate.RedissonRegionFactory;

/** Hibernate's properties for each second-level cache. */
final class RegionFactories {
  static final String REDISSON = "Redisson region factory";
  static final String PROPERTY = "hibernate.cache.region.factory_class";

  private RegionFactories() {}

  static Map<String, Object> keystamp(String url) {
    return Map.of(PROPERTY, "keystamp", "keystamp.url", url);
  }

  static Map<String, Object> redisson(String url) {
    return Map.of(
        PROPERTY,
        new RedissonRegionFactory() {
          private static final long serialVersionUID = 1L;

          @Override
          @SuppressWarnings("rawtypes")
          protected RedissonClient createRedissonClient(
              StandardServiceRegistry registry, Map properties) {
            return Providers.redisson(url, false);
          }
        });
  }

  static Map<String, Object> none() {
    return Map.of(
        "hibernate.cache.use_second_level_cache", false, "hibernate.cache.use_query_cache", false);
  }
}
