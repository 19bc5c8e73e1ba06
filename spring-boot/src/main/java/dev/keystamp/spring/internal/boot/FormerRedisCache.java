package dev.keystamp.spring.internal.boot;

import static dev.keystamp.spring.internal.boot.FormerSettings.cannotTakeOver;

import dev.keystamp.spring.internal.boot.FormerSettings.Life;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.cache.CacheKeyPrefix;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheManager.RedisCacheManagerBuilder;
import org.springframework.data.redis.cache.RedisCacheWriter.TtlFunction;
import org.springframework.util.ClassUtils;

/** Reads what Boot would have made a {@code RedisCacheManager} from. */
final class FormerRedisCache {
  private static final String PROPERTIES = "spring.cache.redis.";

  private FormerRedisCache() {}

  /**
   * As in Boot, a configuration bean replaces the properties, and customizers come last.
   *
   * @param hasPrefix whether {@code keystamp.prefix} is set
   */
  static void read(ApplicationContext context, FormerSettings into, boolean hasPrefix) {
    Binder binder = Binder.get(context.getEnvironment());
    Duration ttl =
        binder.bind(PROPERTIES + "time-to-live", Duration.class).orElseGet(() -> Duration.ZERO);
    String prefix =
        binder.bind(PROPERTIES + "use-key-prefix", Boolean.class).orElseGet(() -> true)
            ? binder.bind(PROPERTIES + "key-prefix", String.class).orElseGet(() -> "")
            : "";
    boolean nulls =
        binder.bind(PROPERTIES + "cache-null-values", Boolean.class).orElseGet(() -> true);
    if (ClassUtils.isPresent(Beans.CONFIGURATION, context.getClassLoader())
        && new Beans(context, into, hasPrefix).read(ttl, prefix, nulls)) {
      return;
    }
    if (ttl.toMillis() > 0) {
      into.set(null, new Life(ttl, null).settings(), PROPERTIES + "time-to-live");
    }
    into.prefix(prefix, PROPERTIES + "key-prefix");
    into.cachesNull(null, nulls);
  }

  /** The part that needs Spring Data Redis. */
  private record Beans(ApplicationContext context, FormerSettings into, boolean hasPrefix) {
    static final String CONFIGURATION =
        "org.springframework.data.redis.cache.RedisCacheConfiguration";
    private static final String ORIGIN = "the RedisCacheConfiguration";

    /** Tells whether there were any. */
    boolean read(Duration ttl, String prefix, boolean nulls) {
      RedisCacheConfiguration own =
          context.getBeanProvider(RedisCacheConfiguration.class).getIfAvailable();
      List<Object> customizers =
          Getters.beansOfCacheType(context, "RedisCacheManagerBuilderCustomizer");
      if (own == null && customizers.isEmpty()) {
        return false;
      }
      RedisCacheConfiguration ofProperties =
          RedisCacheConfiguration.defaultCacheConfig().entryTtl(ttl).prefixCacheNameWith(prefix);
      RedisCacheManagerBuilder builder =
          RedisCacheManager.builder()
              .cacheDefaults(
                  own != null
                      ? own
                      : nulls ? ofProperties : ofProperties.disableCachingNullValues());
      customizers.forEach(customizer -> Getters.call(customizer, "customize", builder));

      Set<String> prefixes = new HashSet<>(Set.of(take(null, builder.cacheDefaults())));
      for (String cache : builder.getConfiguredCaches()) {
        prefixes.add(take(cache, builder.getCacheConfigurationFor(cache).orElseThrow()));
      }
      // A cache that starts from defaultCacheConfig() has no prefix, and loses nothing by one.
      prefixes.remove("");
      if (prefixes.size() > 1) {
        throw cannotTakeOver("different key prefixes for its caches", "Set one keystamp.prefix");
      }
      prefixes.forEach(only -> into.prefix(only, ORIGIN));
      return true;
    }

    /** Returns the key prefix. */
    private String take(@Nullable String cache, RedisCacheConfiguration configuration) {
      TtlFunction lives = configuration.getTtlFunction();
      if (!isSprings(lives, TtlFunction.class)) {
        throw cannotTakeOver(
            "a TtlFunction",
            "Remove entryTtl(function), and put @CacheTtl(expression = ...) on the methods");
      }
      Duration ttl = lives.getTimeToLive("", null);
      if (ttl.toMillis() > 0) {
        boolean idle = configuration.isTimeToIdleEnabled();
        into.set(cache, new Life(idle ? null : ttl, idle ? ttl : null).settings(), ORIGIN);
      } else if (cache != null) {
        into.set(cache, Map.of("ttl", "none"), ORIGIN);
      }
      into.cachesNull(cache, configuration.getAllowCacheNullValues());
      if (hasPrefix || !configuration.usePrefix()) {
        return "";
      }
      if (!isSprings(configuration.getKeyPrefix(), CacheKeyPrefix.class)) {
        throw cannotTakeOver(
            "computePrefixWith(...), which may differ from call to call",
            "If it is fixed, set keystamp.prefix. If it names a tenant, move that into the key or"
                + " the cache's name, and remove it");
      }
      String ofNoName = configuration.getKeyPrefixFor("");
      return ofNoName.substring(0, ofNoName.length() - CacheKeyPrefix.SEPARATOR.length());
    }

    /** Spring Data's own functions are constant. */
    private static boolean isSprings(Object function, Class<?> type) {
      return function.getClass().getPackageName().equals(type.getPackageName());
    }
  }
}
