package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health indicator, twice: Boot 4 has moved its types to another package. */
public final class HealthConfigurations {
  private static final String BEAN = "keystampHealthIndicator";
  private static final String ENABLED =
      "${management.health.keystamp.enabled:${management.health.defaults.enabled:true}}";

  private HealthConfigurations() {}

  /** For Boot 3.5. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnExpression(ENABLED)
  public static final class Boot3 {
    Boot3() {}

    @Bean(BEAN)
    @ConditionalOnMissingBean(name = BEAN)
    org.springframework.boot.actuate.health.HealthIndicator indicator(
        KeystampCacheManager manager) {
      return () -> {
        Checkup checkup = Checkup.of(manager);
        return org.springframework.boot.actuate.health.Health.status(checkup.status())
            .withDetails(checkup.details())
            .build();
      };
    }
  }

  /** For Boot 4. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @ConditionalOnExpression(ENABLED)
  public static final class Boot4 {
    Boot4() {}

    @Bean(BEAN)
    @ConditionalOnMissingBean(name = BEAN)
    org.springframework.boot.health.contributor.HealthIndicator indicator(
        KeystampCacheManager manager) {
      return () -> {
        Checkup checkup = Checkup.of(manager);
        return org.springframework.boot.health.contributor.Health.status(checkup.status())
            .withDetails(checkup.details())
            .build();
      };
    }
  }
}
