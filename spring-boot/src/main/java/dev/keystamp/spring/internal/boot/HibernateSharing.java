package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import java.lang.reflect.Proxy;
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
  private static final String MANAGER = "hibernate.cache.keystamp.manager";
  private static final String OWN_URI = "hibernate.cache.keystamp.uri";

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
    SecondLevelCache chosen = SecondLevelCache.of(properties, beans.getBeanClassLoader());
    if (chosen == SecondLevelCache.OUR_REGIONS) {
      properties.putIfAbsent(SecondLevelCache.FACTORY, SecondLevelCache.OUR_FACTORY);
      if (!properties.containsKey(OWN_URI)) {
        properties.computeIfAbsent(MANAGER, key -> managerFor(factoryBean, beans));
      }
    } else if (chosen == SecondLevelCache.STOCK_ADAPTER) {
      properties.put(SecondLevelCache.JCACHE_MANAGER, unclosable(managerFor(factoryBean, beans)));
    }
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
