package dev.keystamp.spring;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.spring.internal.advice.CachingAdvice;
import dev.keystamp.spring.internal.boot.ApplicationCaches;
import dev.keystamp.spring.internal.boot.HealthConfigurations;
import dev.keystamp.spring.internal.boot.HibernateSharing;
import dev.keystamp.spring.internal.boot.MetricsConfiguration;
import dev.keystamp.spring.internal.boot.WhenWanted;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cache.CacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;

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
  KeystampAutoConfiguration() {}

  @Bean
  ApplicationCaches keystampApplicationCaches(ConfigurableApplicationContext context) {
    return new ApplicationCaches(context);
  }

  @Bean
  @ConditionalOnMissingBean
  KeystampCacheManager keystampCacheManager(ApplicationCaches caches) {
    return caches.manager();
  }

  @Bean
  @Conditional(WhenWanted.SpringCaches.class)
  @ConditionalOnMissingBean(value = CacheManager.class, name = "cacheResolver")
  KeystampSpringCacheManager cacheManager(ApplicationCaches caches, KeystampCacheManager manager) {
    return caches.springManager(manager);
  }

  /** Also for a manager or resolver of the application's own that hands out Keystamp's caches. */
  @Bean(CachingAdvice.BEAN)
  @Conditional(WhenWanted.SpringCaches.class)
  static CachingAdvice keystampCachingAdvice(ConfigurableListableBeanFactory beans) {
    return new CachingAdvice(beans);
  }
}
