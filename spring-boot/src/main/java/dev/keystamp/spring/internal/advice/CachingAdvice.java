package dev.keystamp.spring.internal.advice;

import dev.keystamp.spring.internal.tx.TransactionStarts;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AbstractBeanFactoryPointcutAdvisor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.config.CacheManagementConfigUtils;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.jcache.interceptor.BeanFactoryJCacheOperationSourceAdvisor;
import org.springframework.cache.jcache.interceptor.JCacheInterceptor;
import org.springframework.transaction.ConfigurableTransactionManager;

/**
 * Puts Keystamp's interceptors in the place of Spring's, and listens to transaction managers.
 *
 * <p>Without Spring Boot the application declares nothing but a cache manager, which is made after
 * other beans. So this also catches up with the beans that it has missed.
 */
public final class CachingAdvice implements BeanPostProcessor, SmartInitializingSingleton {
  /** The name of its one bean in a factory. */
  public static final String BEAN = "keystampCachingAdvice";

  private static final Logger LOG = LoggerFactory.getLogger(CachingAdvice.class);
  private static final InnermostInterceptor INNERMOST = new InnermostInterceptor();

  private final ConfigurableListableBeanFactory beans;
  private final List<KeystampInterceptor> interceptors = new CopyOnWriteArrayList<>();
  private volatile boolean started;

  /** For a factory that makes it a post-processor itself. */
  public CachingAdvice(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  /** The factory's advice, which is added if it has none. */
  public static CachingAdvice in(ConfigurableListableBeanFactory beans) {
    if (!beans.containsLocalBean(BEAN)) {
      CachingAdvice advice = new CachingAdvice(beans);
      beans.registerSingleton(BEAN, advice);
      beans.addBeanPostProcessor(advice);
    }
    return beans.getBean(BEAN, CachingAdvice.class);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof ConfigurableTransactionManager transactions) {
      TransactionStarts.watch(transactions);
    }
    if (bean instanceof Advised proxy) {
      for (Advisor advisor : proxy.getAdvisors()) {
        if (takeOver(advisor)) {
          extend(proxy, (AbstractBeanFactoryPointcutAdvisor) advisor);
        }
      }
    }
    return bean;
  }

  /** Tells whether the advisor is for caching annotations. */
  private synchronized boolean takeOver(Advisor advisor) {
    if (!(advisor instanceof BeanFactoryCacheOperationSourceAdvisor
        || advisor instanceof BeanFactoryJCacheOperationSourceAdvisor)) {
      return false;
    }
    Advice springs = advisor.getAdvice();
    MethodInterceptor ours;
    if (springs instanceof JCacheInterceptor jcache) {
      ours = JCacheAnnotations.recording(jcache);
    } else if (!(springs instanceof CacheInterceptor stock)) {
      return true;
    } else if (stock.getClass() == CacheInterceptor.class) {
      KeystampInterceptor interceptor = new KeystampInterceptor(stock, beans);
      interceptors.add(interceptor);
      ours = interceptor;
    } else {
      // The application's subclass has behaviour of its own.
      ours = new RecordingInterceptor(stock, invocation -> false);
    }
    ((AbstractBeanFactoryPointcutAdvisor) advisor).setAdvice(ours);
    return true;
  }

  /** Adding an advisor also makes a proxy forget the interceptors that it has looked up. */
  private void extend(Advised proxy, AbstractBeanFactoryPointcutAdvisor advisor) {
    if (advisor.getAdvice() instanceof KeystampInterceptor interceptor) {
      interceptor.annotated().add(AopProxyUtils.ultimateTargetClass(proxy));
    }
    if (!proxy.isFrozen()
        && Arrays.stream(proxy.getAdvisors()).noneMatch(each -> each.getAdvice() == INNERMOST)) {
      proxy.addAdvisor(new DefaultPointcutAdvisor(advisor.getPointcut(), INNERMOST));
    }
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (started) {
      return;
    }
    started = true;
    beans.getBeansOfType(Advisor.class, false, false).values().forEach(this::takeOver);
    for (String name : beans.getSingletonNames()) {
      Object bean = beans.getSingleton(name);
      if (bean != null) {
        postProcessAfterInitialization(bean, name);
      }
    }
    for (String name : beans.getBeanDefinitionNames()) {
      // Lazy beans, and the products of factory beans such as repositories.
      boolean unseen = !beans.containsSingleton(name) || beans.isFactoryBean(name);
      Class<?> type = unseen ? beans.getType(name, false) : null;
      if (type != null) {
        interceptors.forEach(interceptor -> interceptor.annotated().add(type));
      }
    }
    interceptors.forEach(KeystampInterceptor::start);
    if (beans.containsBean(CacheManagementConfigUtils.CACHE_ASPECT_BEAN_NAME)) {
      LOG.warn(
          "With @EnableCaching(mode = ASPECTJ) Keystamp sees only a get and a put, so a slow"
              + " @Cacheable method can store an outdated value. Use proxies, or set sync = true.");
    }
  }

  /**
   * The caches that annotations name for a manager, and that no resolver of their own picks.
   *
   * @param manager its bean's name, or empty for the default manager
   */
  public Set<String> cacheNames(String manager) {
    Set<String> names = new TreeSet<>();
    for (KeystampInterceptor interceptor : interceptors) {
      for (CacheOperation operation : interceptor.annotated().operations()) {
        if (operation.getCacheResolver().isEmpty() && operation.getCacheManager().equals(manager)) {
          names.addAll(operation.getCacheNames());
        }
      }
    }
    return names;
  }
}
