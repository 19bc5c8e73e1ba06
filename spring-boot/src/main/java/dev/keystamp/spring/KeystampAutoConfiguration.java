package dev.keystamp.spring;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.jcache.RedisCacheManager;
import dev.keystamp.spring.internal.EnvironmentSettings;
import dev.keystamp.spring.internal.HealthConfigurations;
import dev.keystamp.spring.internal.HibernateSharing;
import dev.keystamp.spring.internal.MetricsConfiguration;
import dev.keystamp.spring.internal.WhenWanted;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cache.CacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;

/** Makes Keystamp the application's cache, unless {@code spring.cache.type} names another. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.cache.CacheAutoConfiguration",
      "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration"
    })
@Conditional(WhenWanted.Manager.class)
@Import({
  HealthConfigurations.Boot3.class,
  HealthConfigurations.Boot4.class,
  HibernateSharing.class,
  MetricsConfiguration.class
})
public final class KeystampAutoConfiguration {
  private static final URI MANAGER_URI = URI.create("keystamp:spring");

  KeystampAutoConfiguration() {}

  /**
   * The manager is this context's alone, and decodes with its class loader. No static registry
   * holds it, so nothing of it outlives a restart.
   */
  @Bean
  @ConditionalOnMissingBean
  KeystampCacheManager keystampCacheManager(
      ApplicationContext context,
      ConfigurableEnvironment environment,
      ObjectProvider<CacheDeclaration> declarations) {
    KeystampCachingProvider provider = new KeystampCachingProvider();
    ClassLoader loader =
        Objects.requireNonNullElseGet(context.getClassLoader(), provider::getDefaultClassLoader);
    List<CacheDeclaration> declared = declarations.orderedStream().toList();
    KeystampCacheManager manager =
        new RedisCacheManager(
            provider,
            MANAGER_URI,
            loader,
            new Properties(),
            EnvironmentSettings.read(environment, loader),
            closed -> {});
    try {
      declared.forEach(cache -> manager.createCache(cache.name(), cache.configuration()));
      Binder.get(environment)
          .bind("spring.cache.cache-names", Bindable.listOf(String.class))
          .orElseGet(List::of)
          .stream()
          .filter(name -> manager.getCache(name) == null)
          .forEach(name -> manager.getOrCreateCache(name, new KeystampConfiguration<>()));
    } catch (RuntimeException e) {
      manager.close();
      throw e;
    }
    return manager;
  }

  @Bean
  @Conditional(WhenWanted.SpringCaches.class)
  @ConditionalOnMissingBean(value = CacheManager.class, name = "cacheResolver")
  KeystampSpringCacheManager cacheManager(KeystampCacheManager manager) {
    return new KeystampSpringCacheManager(manager);
  }
}
