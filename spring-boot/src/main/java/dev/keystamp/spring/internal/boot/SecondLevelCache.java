package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** What Hibernate's properties and the class path choose for its cache. */
enum SecondLevelCache {
  OUR_REGIONS,
  /** Hibernate's JCache adapter, on Keystamp. */
  STOCK_ADAPTER,
  /** Another cache, or none. */
  OTHER;

  static final String FACTORY = "hibernate.cache.region.factory_class";
  static final String OUR_FACTORY = "dev.keystamp.hibernate.KeystampRegionFactory";
  static final String JCACHE_MANAGER = "hibernate.javax.cache.cache_manager";

  /** Adding Keystamp's module for Hibernate chooses it, unless the application names another. */
  static SecondLevelCache of(Map<String, ?> properties, @Nullable ClassLoader loader) {
    String named = text(properties, FACTORY);
    if (named.contains("keystamp")) {
      return OUR_REGIONS;
    }
    boolean off =
        text(properties, "hibernate.cache.use_second_level_cache").equals("false")
            && !text(properties, "hibernate.cache.use_query_cache").equals("true");
    if (off || !leavesJCacheOpen(properties)) {
      return OTHER;
    }
    if (!named.isEmpty()) {
      return named.contains("jcache") ? STOCK_ADAPTER : OTHER;
    }
    if (ClassUtils.isPresent(OUR_FACTORY, loader)) {
      return OUR_REGIONS;
    }
    return ClassUtils.isPresent("org.hibernate.cache.jcache.ConfigSettings", loader)
        ? STOCK_ADAPTER
        : OTHER;
  }

  /** An application that names another JCache provider, manager or file has chosen that. */
  private static boolean leavesJCacheOpen(Map<String, ?> properties) {
    Object manager = properties.get(JCACHE_MANAGER);
    Object provider = properties.get("hibernate.javax.cache.provider");
    return !properties.containsKey("hibernate.javax.cache.uri")
        && (manager == null || manager instanceof KeystampCacheManager)
        && (provider == null || provider.equals(KeystampCachingProvider.class.getName()));
  }

  private static String text(Map<String, ?> properties, String key) {
    return Objects.toString(properties.get(key), "").strip().toLowerCase(Locale.ROOT);
  }
}
