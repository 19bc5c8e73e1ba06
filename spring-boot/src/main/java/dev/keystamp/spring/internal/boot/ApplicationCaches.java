package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spi.Managers;
import dev.keystamp.spi.SettingsLayer;
import dev.keystamp.spring.CacheDeclaration;
import dev.keystamp.spring.KeystampSpringCacheManager;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Predicate;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** Makes an application's managers from all that it has configured, for Keystamp or before it. */
public final class ApplicationCaches {
  private static final URI MANAGER_URI = URI.create("keystamp:spring");

  private final ConfigurableApplicationContext context;
  private final ClassLoader loader;
  private final List<SettingsLayer> own;
  private final FormerSettings former = new FormerSettings();

  /** False if Spring's caches are another manager's, whose configuration then still applies. */
  private final boolean replacesSpringsCache;

  /** Reads the configuration, and throws if some of it would be lost. */
  public ApplicationCaches(ConfigurableApplicationContext context) {
    this.context = context;
    this.loader =
        Objects.requireNonNullElseGet(
            context.getClassLoader(), ApplicationCaches.class::getClassLoader);
    this.own = EnvironmentSettings.read(context.getEnvironment(), loader);
    this.replacesSpringsCache =
        context.getBeanNamesForType(KeystampSpringCacheManager.class, false, false).length > 0;
    if (replacesSpringsCache) {
      Leftovers.refuse(context);
      FormerCaffeine.read(context, former);
      FormerRedisCache.read(context, former, isSet("keystamp.prefix"));
      former.add(customizedProperties());
    }
  }

  private boolean isSet(String key) {
    return own.stream().anyMatch(layer -> layer.sets(key));
  }

  private SettingsLayer customizedProperties() {
    Properties properties = new Properties();
    Getters.beansOfCacheType(context, "JCachePropertiesCustomizer")
        .forEach(customizer -> Getters.call(customizer, "customize", properties));
    Map<String, Object> entries = new HashMap<>();
    properties.forEach((key, value) -> entries.put(key.toString(), value));
    return SettingsLayer.ofObjects(entries, "a JCachePropertiesCustomizer");
  }

  /**
   * The manager is this context's alone, and decodes with its class loader. No static registry
   * holds it, so nothing of it outlives a restart.
   */
  public KeystampCacheManager manager() {
    List<SettingsLayer> layers = new ArrayList<>();
    if (ClassUtils.isPresent(MetricsConfiguration.REGISTRY, loader)) {
      layers.add(
          SettingsLayer.ofProperties(
              Map.of("keystamp.defaults.statistics", "true"), "the starter"));
    }
    Predicate<String> isSet =
        key -> isSet(key) || former.layers().stream().anyMatch(layer -> layer.sets(key));
    BootConnection.read(context, isSet).ifPresent(found -> layers.add(found.layer()));
    FollowedDataSource.read(context, isSet).ifPresent(layers::add);
    layers.addAll(former.layers());
    layers.addAll(own);
    KeystampCacheManager manager = Managers.create(MANAGER_URI, loader, layers);
    try {
      createCaches(manager);
    } catch (RuntimeException e) {
      manager.close();
      throw e;
    }
    return manager;
  }

  private void createCaches(KeystampCacheManager manager) {
    context
        .getBeanProvider(CacheDeclaration.class)
        .orderedStream()
        .forEach(cache -> manager.createCache(cache.name(), cache.configuration()));
    CacheManager translating = ForeignConfigurations.translating(manager);
    Configuration<?, ?> ofListed =
        replacesSpringsCache ? context.getBeanProvider(Configuration.class).getIfUnique() : null;
    Binder.get(context.getEnvironment())
        .bind("spring.cache.cache-names", Bindable.listOf(String.class))
        .orElseGet(List::of)
        .stream()
        .filter(name -> !exists(manager, name))
        .forEach(
            name ->
                translating.createCache(
                    name, ofListed != null ? ofListed : new KeystampConfiguration<>()));
    if (replacesSpringsCache) {
      Getters.beansOfCacheType(context, "JCacheManagerCustomizer")
          .forEach(customizer -> Getters.call(customizer, "customize", translating));
    }
  }

  private static boolean exists(CacheManager manager, String name) {
    for (String existing : manager.getCacheNames()) {
      if (existing.equals(name)) {
        return true;
      }
    }
    return false;
  }

  /** Spring's view of the manager. */
  public KeystampSpringCacheManager springManager(KeystampCacheManager manager) {
    KeystampSpringCacheManager caches = new KeystampSpringCacheManager(manager, former::cachesNull);
    Leftovers.customize(context, caches);
    return caches;
  }
}
