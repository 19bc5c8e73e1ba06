package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.micrometer.KeystampMetrics;
import dev.keystamp.micrometer.StandardCacheMetrics;
import io.micrometer.core.instrument.Tags;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Meter binders, which Boot binds to the application's registries. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = MetricsConfiguration.REGISTRY)
public final class MetricsConfiguration {
  static final String REGISTRY = "io.micrometer.core.instrument.MeterRegistry";

  MetricsConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  KeystampMetrics keystampMetrics(
      KeystampCacheManager manager, ObjectProvider<ObservationRegistry> observations) {
    return new KeystampMetrics(manager, observations.getIfUnique(() -> ObservationRegistry.NOOP));
  }

  /** With the tags that Boot gives a JCache. Boot binds only the caches that exist at start-up. */
  @Bean
  StandardCacheMetrics keystampCacheCounts(KeystampCacheManager manager) {
    return new StandardCacheMetrics(
        manager, name -> Tags.of("name", name, "cache.manager", "cacheManager"));
  }
}
