package dev.keystamp.spring.internal;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import java.lang.reflect.Proxy;
import java.util.Locale;
import java.util.Map;
import javax.cache.CacheManager;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/**
 * Gives each entity manager factory the application's manager, unless it names one of its own. It
 * works on Spring's factory bean, which is the same in both lines of Boot and in a hand-made setup.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(
    name = {
      "org.springframework.orm.jpa.AbstractEntityManagerFactoryBean",
      "org.hibernate.SessionFactory"
    })
public final class HibernateSharing {
  static final String FACTORY = "hibernate.cache.region.factory_class";
  private static final String MANAGER = "hibernate.cache.keystamp.manager";
  private static final String OWN_URI = "hibernate.cache.keystamp.uri";
  private static final String JCACHE = "hibernate.javax.cache.";

  HibernateSharing() {}

  @Bean
  static BeanPostProcessor keystampHibernateSharing(ConfigurableListableBeanFactory beans) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof AbstractEntityManagerFactoryBean factory) {
          share(factory.getJpaPropertyMap(), name, beans);
        }
        return bean;
      }
    };
  }

  private static void share(
      Map<String, Object> properties, String factoryBean, ConfigurableListableBeanFactory beans) {
    String regions = String.valueOf(properties.getOrDefault(FACTORY, "")).toLowerCase(Locale.ROOT);
    if (regions.contains("keystamp")) {
      if (!properties.containsKey(OWN_URI)) {
        properties.computeIfAbsent(MANAGER, key -> managerFor(factoryBean, beans));
      }
    } else if ((regions.isEmpty() || regions.contains("jcache")) && leavesJCacheOpen(properties)) {
      properties.computeIfAbsent(
          JCACHE + "cache_manager", key -> unclosable(managerFor(factoryBean, beans)));
    }
  }

  private static boolean leavesJCacheOpen(Map<String, Object> properties) {
    String ours = KeystampCachingProvider.class.getName();
    return !properties.containsKey(JCACHE + "uri")
        && ours.equals(properties.getOrDefault(JCACHE + "provider", ours));
  }

  /** The factory then closes before the manager. */
  private static KeystampCacheManager managerFor(
      String factoryBean, ConfigurableListableBeanFactory beans) {
    NamedBeanHolder<KeystampCacheManager> manager =
        beans.resolveNamedBean(KeystampCacheManager.class);
    beans.registerDependentBean(manager.getBeanName(), factoryBean);
    return manager.getBeanInstance();
  }

  /** Hibernate's JCache adapter closes the manager that it is given, which others still use. */
  private static Object unclosable(CacheManager manager) {
    return Proxy.newProxyInstance(
        CacheManager.class.getClassLoader(),
        new Class<?>[] {CacheManager.class},
        (proxy, method, arguments) ->
            method.getName().equals("close")
                ? null
                : AopUtils.invokeJoinpointUsingReflection(manager, method, arguments));
  }
}
