package dev.keystamp.spring;

import static java.util.Objects.requireNonNull;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.jcache.RedisCacheManager;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.configuration.Configuration;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/**
 * Spring's cache manager on Keystamp. It needs no Spring Boot:
 *
 * <pre>{@code
 * new KeystampSpringCacheManager(Caching.getCachingProvider().getCacheManager())
 * }</pre>
 *
 * <p>Caches are created on demand. What a {@code @Cacheable} method returns is stored only if
 * nothing has replaced or evicted its entry since the miss. Inside a transaction, puts and
 * evictions wait for the commit.
 */
public final class KeystampSpringCacheManager implements CacheManager {
  private final RedisCacheManager manager;
  private final FutureLoads futureLoads;
  private final Map<String, Entries> caches = new ConcurrentHashMap<>();

  /**
   * Uses a JCache manager, which stays the caller's to close.
   *
   * @throws IllegalArgumentException if it is another provider's
   */
  public KeystampSpringCacheManager(javax.cache.CacheManager manager) {
    this.manager = requireNonNull(manager, "manager").unwrap(RedisCacheManager.class);
    this.futureLoads = new FutureLoads(this.manager.host().scheduler().executor(Lane.CALLS));
  }

  /**
   * Returns a new, cheap handle on the cache. Spring asks for one for each annotation of each call,
   * which is what ties a put to the miss before it.
   */
  @Override
  public Cache getCache(String name) {
    Entries entries = caches.get(name);
    if (entries == null || entries.cache().isClosed()) {
      entries = open(name, entries == null ? new KeystampConfiguration<>() : entries.declared());
    }
    return new CacheHandle(entries, futureLoads);
  }

  private Entries open(String name, Configuration<Object, Object> ifAbsent) {
    javax.cache.Cache<Object, Object> existing = manager.getCache(name);
    Entries opened =
        new Entries(existing != null ? existing : manager.getOrCreateCache(name, ifAbsent));
    return caches.merge(name, opened, (old, fresh) -> old.cache().isClosed() ? fresh : old);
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
