package dev.keystamp.spring.internal.boot;

import static dev.keystamp.spring.internal.boot.FormerSettings.cannotTakeOver;
import static dev.keystamp.spring.internal.boot.Getters.call;
import static dev.keystamp.spring.internal.boot.Getters.required;

import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spring.internal.boot.FormerSettings.Life;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import javax.cache.CacheManager;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import org.springframework.aop.support.AopUtils;

/**
 * Translates the configurations that an application wrote for another JCache provider. Through
 * JCache's interfaces alone, their expiry cannot be seen.
 */
final class ForeignConfigurations {
  private static final String EHCACHE = "org.ehcache.";
  private static final String CAFFEINE = "com.github.benmanes.caffeine.";
  private static final String REMEDY =
      "Create it with a KeystampConfiguration, or set keystamp.cache.<name>.ttl and create it with"
          + " a plain MutableConfiguration";

  private ForeignConfigurations() {}

  /** A manager for the application's customizers, whose {@code createCache} translates. */
  static CacheManager translating(CacheManager manager) {
    return (CacheManager)
        Proxy.newProxyInstance(
            CacheManager.class.getClassLoader(),
            new Class<?>[] {CacheManager.class},
            (proxy, method, args) ->
                method.getName().equals("createCache")
                        && args[0] instanceof String name
                        && args[1] instanceof Configuration<?, ?> theirs
                    ? manager.createCache(name, translate(name, theirs))
                    : AopUtils.invokeJoinpointUsingReflection(manager, method, args));
  }

  static <K, V> KeystampConfiguration<K, V> translate(String cache, Configuration<K, V> theirs) {
    String type = theirs.getClass().getName();
    KeystampConfiguration<K, V> ours;
    if (theirs instanceof CompleteConfiguration<K, V> complete) {
      ours = new KeystampConfiguration<>(complete);
      if (type.startsWith(CAFFEINE)) {
        ofCaffeine(cache, theirs).settings().forEach(ours::set);
      }
    } else if (type.startsWith(EHCACHE) && call(theirs, "getCacheConfiguration") != null) {
      ours = new KeystampConfiguration<K, V>().setTypes(theirs.getKeyType(), theirs.getValueType());
      ofEhcache(cache, required(theirs, "getCacheConfiguration")).settings().forEach(ours::set);
    } else {
      throw cannotTakeOver("the %s of cache '%s'".formatted(type, cache), REMEDY);
    }
    // A cache in memory stores references to save copying. In Redis there is only the copy.
    ours.setStoreByValue(true);
    return ours;
  }

  private static Life ofCaffeine(String cache, Object configuration) {
    if (call(configuration, "getExpiryFactory") instanceof Optional<?> own && own.isPresent()) {
      throw cannotTakeOver("the Expiry of cache '" + cache + "'", REMEDY);
    }
    return Life.ofNanos(
        (OptionalLong) required(configuration, "getExpireAfterWrite"),
        (OptionalLong) required(configuration, "getExpireAfterAccess"));
  }

  private static Life ofEhcache(String cache, Object configuration) {
    for (Object service : (Collection<?>) required(configuration, "getServiceConfigurations")) {
      String name = service.getClass().getSimpleName();
      if (name.contains("LoaderWriter") || name.contains("EventListener")) {
        throw cannotTakeOver("the %s of cache '%s'".formatted(name, cache), REMEDY);
      }
    }
    Object policy = required(configuration, "getExpiryPolicy");
    String type = policy.getClass().getName();
    if (type.startsWith(EHCACHE + "expiry.ExpiryPolicy$")) {
      return new Life(null, null); // NO_EXPIRY
    }
    boolean idle = type.endsWith("$TimeToIdleExpiryPolicy");
    if (!idle && !type.endsWith("$TimeToLiveExpiryPolicy")) {
      throw cannotTakeOver("the ExpiryPolicy of cache '" + cache + "'", REMEDY);
    }
    Duration life = (Duration) call(policy, "getExpiryForCreation", "", "");
    return new Life(idle ? null : life, idle ? life : null);
  }
}
