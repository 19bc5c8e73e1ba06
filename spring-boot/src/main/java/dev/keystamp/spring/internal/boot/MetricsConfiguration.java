package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.micrometer.KeystampMetrics;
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

  @Bean
  CacheCounts keystampCacheCounts(KeystampCacheManager manager) {
    return new CacheCounts(manager);
  }
}
