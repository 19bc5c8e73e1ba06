package dev.keystamp.spring.internal.boot;

import static dev.keystamp.spring.internal.boot.FormerSettings.cannotTakeOver;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.spring.KeystampSpringCacheManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cache.Cache;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Stops start-up over configuration for another cache that Keystamp would silently drop. */
final class Leftovers {
  private static final Logger LOG = LoggerFactory.getLogger(KeystampSpringCacheManager.class);
  private static final String JCACHE = "spring.cache.jcache.";
  private static final String OR_KEEP = ", or keep that cache with spring.cache.type=";

  private Leftovers() {}

  static void refuse(ApplicationContext context) {
    Binder binder = Binder.get(context.getEnvironment());
    String file = binder.bind(JCACHE + "config", String.class).orElseGet(() -> "");
    if (!file.isBlank()) {
      throw cannotTakeOver(
          "the file " + file,
          "Move each expiry in it to keystamp.cache.<name>.ttl or .tti and remove "
              + JCACHE
              + "config"
              + OR_KEEP
              + "jcache");
    }
    String provider = binder.bind(JCACHE + "provider", String.class).orElseGet(() -> "").strip();
    if (!provider.isEmpty() && !provider.equals(KeystampCachingProvider.class.getName())) {
      throw cannotTakeOver(provider, "Remove " + JCACHE + "provider" + OR_KEEP + "jcache");
    }
    for (String name : context.getBeanNamesForType(javax.cache.CacheManager.class, false, false)) {
      if (!context.isTypeMatch(name, KeystampCacheManager.class)) {
        throw cannotTakeOver("the JCache manager '" + name + "'", "Remove it" + OR_KEEP + "jcache");
      }
    }
    for (String name : context.getBeanNamesForType(Cache.class, false, false)) {
      throw cannotTakeOver("the Cache bean '" + name + "'", "Remove it" + OR_KEEP + "generic");
    }
    if (context.getResource("classpath:ehcache.xml").exists()) {
      LOG.warn(
          "Keystamp does not read ehcache.xml. Move each expiry in it to keystamp.cache.<name>.ttl"
              + " or .tti, and delete the file.");
    }
  }

  /** Runs the customizers that fit Keystamp's manager. Others would lose their effect. */
  static void customize(ApplicationContext context, KeystampSpringCacheManager manager) {
    for (String boot : new String[] {"autoconfigure.cache", "cache.autoconfigure"}) {
      String typeName = "org.springframework.boot." + boot + ".CacheManagerCustomizer";
      if (ClassUtils.isPresent(typeName, context.getClassLoader())) {
        Class<?> type = ClassUtils.resolveClassName(typeName, context.getClassLoader());
        for (String name : context.getBeanNamesForType(type)) {
          refuseUnlessItFits(context, name, type);
        }
        context
            .getBeanProvider(type)
            .orderedStream()
            .forEach(customizer -> Getters.call(customizer, "customize", manager));
      }
    }
  }

  private static void refuseUnlessItFits(ApplicationContext context, String name, Class<?> type) {
    boolean fits =
        context.isTypeMatch(
                name, ResolvableType.forClassWithGenerics(type, KeystampSpringCacheManager.class))
            || context.isTypeMatch(
                name,
                ResolvableType.forClassWithGenerics(
                    type, org.springframework.cache.CacheManager.class));
    if (!fits) {
      throw cannotTakeOver(
          "the CacheManagerCustomizer '" + name + "'",
          "Move its expiries to keystamp.cache.<name>.ttl, and remove it");
    }
  }
}
