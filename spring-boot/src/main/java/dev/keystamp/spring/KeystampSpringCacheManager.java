package dev.keystamp.spring;

import static java.util.Objects.requireNonNull;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spring.internal.advice.CachingAdvice;
import dev.keystamp.spring.internal.cache.SpringCache;
import dev.keystamp.spring.internal.tx.ManagedCache;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/**
 * Spring's cache manager on Keystamp. It needs no Spring Boot:
 *
 * <pre>{@code
 * new KeystampSpringCacheManager(Caching.getCachingProvider().getCacheManager())
 * }</pre>
 *
 * <p>Make it a bean, since that is how it takes over the caching annotations. Caches are created on
 * demand. From a transaction's commit on, no JVM reads what it evicted or replaced.
 */
public final class KeystampSpringCacheManager
    implements CacheManager, BeanNameAware, BeanFactoryAware, SmartInitializingSingleton {
  private static final Logger LOG = LoggerFactory.getLogger(KeystampSpringCacheManager.class);

  private final KeystampCacheManager manager;
  private final Predicate<String> cachesNull;
  private final Map<String, SpringCache> caches = new ConcurrentHashMap<>();
  private String beanName = "";
  private @Nullable ConfigurableListableBeanFactory beans;

  /**
   * Uses a JCache manager, which stays the caller's to close.
   *
   * @throws IllegalArgumentException if it is another provider's
   */
  public KeystampSpringCacheManager(javax.cache.CacheManager manager) {
    this(manager, name -> true);
  }

  /**
   * Like {@link #KeystampSpringCacheManager(javax.cache.CacheManager)}.
   *
   * @param cachesNull tells by a cache's name whether a null result is cached
   */
  public KeystampSpringCacheManager(
      javax.cache.CacheManager manager, Predicate<String> cachesNull) {
    this.manager = requireNonNull(manager, "manager").unwrap(KeystampCacheManager.class);
    this.cachesNull = requireNonNull(cachesNull, "cachesNull");
  }

  @Override
  public void setBeanName(String name) {
    beanName = name;
  }

  @Override
  public void setBeanFactory(BeanFactory factory) {
    if (factory instanceof ConfigurableListableBeanFactory configurable) {
      beans = configurable;
      CachingAdvice.in(configurable);
    }
  }

  /**
   * Opens the caches that annotations name. A transaction stores what it loads only if the cache
   * was open when it began.
   */
  @Override
  public void afterSingletonsInstantiated() {
    if (beans == null) {
      return;
    }
    CachingAdvice advice = CachingAdvice.in(beans);
    advice.afterSingletonsInstantiated();
    Set<String> names = advice.cacheNames(beanName);
    if (beans.getBeanProvider(CacheManager.class).getIfUnique() == this) {
      names.addAll(advice.cacheNames(""));
    }
    names.stream()
        .map(name -> startJournal(opened(name)))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Override
  public Cache getCache(String name) {
    SpringCache cache = caches.get(name);
    if (cache == null || cache.getNativeCache().isClosed()) {
      cache = opened(name);
      var unused = startJournal(cache);
    }
    return cache;
  }

  private SpringCache opened(String name) {
    SpringCache old = caches.get(name);
    Configuration<Object, Object> ifAbsent =
        old == null ? new KeystampConfiguration<>() : old.configuration();
    javax.cache.Cache<Object, Object> existing = manager.getCache(name);
    SpringCache fresh =
        new SpringCache(
            existing != null ? existing : manager.getOrCreateCache(name, ifAbsent),
            cachesNull.test(name));
    return caches.merge(
        name, fresh, (kept, ignored) -> kept.getNativeCache().isClosed() ? fresh : kept);
  }

  /** In the background, since {@link #getCache} is also called on event loops. */
  private static CompletableFuture<?> startJournal(SpringCache cache) {
    ManagedCache managed = cache.managed();
    return CompletableFuture.runAsync(managed.access()::keepJournal, managed.manager().executor())
        .handle(
            (ignored, failure) -> {
              if (failure != null) {
                LOG.debug("{} cannot reach Redis; its first call will say why", cache, failure);
              }
              return true;
            });
  }

  @Override
  public Collection<String> getCacheNames() {
    Set<String> names = new TreeSet<>();
    manager.getCacheNames().forEach(names::add);
    return Collections.unmodifiableSet(names);
  }

  /** The manager underneath, for indexes, versions and the rest of Keystamp's own API. */
  public KeystampCacheManager getCacheManager() {
    return manager;
  }
}
