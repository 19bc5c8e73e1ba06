package dev.keystamp.spring;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.entry.Source;
import dev.keystamp.internal.engine.load.CacheAside;
import dev.keystamp.internal.engine.load.CacheAside.Ticket;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.jcache.RedisCache;
import dev.keystamp.internal.store.layout.Bytes;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.support.NullValue;
import org.springframework.cache.support.SimpleValueWrapper;

/**
 * One cache in Spring's terms, in which null is a value and every entry ends. All of a cache's
 * handles share it. Its methods take effect at once, whatever the transaction.
 */
final class Entries {
  private static final Logger LOG = LoggerFactory.getLogger(KeystampSpringCacheManager.class);
  private static final ValueWrapper NULL = new SimpleValueWrapper(null);

  private final RedisCache<Object, Object> cache;

  /** A declared type or an index cannot take Spring's stand-in, so there null is a missing row. */
  private final boolean holdsNull;

  private final AtomicInteger handlesWithTickets = new AtomicInteger();
  private volatile boolean warned;

  @SuppressWarnings("unchecked")
  Entries(Cache<Object, Object> cache) {
    this.cache = cache.unwrap(RedisCache.class);
    KeystampConfiguration<Object, Object> declared =
        cache.getConfiguration(KeystampConfiguration.class);
    this.holdsNull =
        declared.getValueType().isInstance(NullValue.INSTANCE) && declared.getIndexes().isEmpty();
  }

  KeystampCache<Object, Object> cache() {
    return cache;
  }

  @SuppressWarnings("unchecked")
  KeystampConfiguration<Object, Object> declared() {
    return cache.getConfiguration(KeystampConfiguration.class);
  }

  Bytes identify(Object key) {
    return aside().identify(key);
  }

  Reading<Object> read(Object key) {
    return cache.engine().reads().get(key);
  }

  /** What Spring sees of a reading; null for a miss. */
  static @Nullable ValueWrapper found(Reading<Object> reading) {
    return reading.result() == Reading.Result.ABSENT ? NULL : found(reading.value());
  }

  static @Nullable ValueWrapper found(@Nullable Object stored) {
    return stored == null ? null : new SimpleValueWrapper(unwrap(stored));
  }

  private static @Nullable Object unwrap(@Nullable Object stored) {
    return stored instanceof NullValue ? null : stored;
  }

  private @Nullable Object wrap(@Nullable Object value) {
    return value == null && holdsNull ? NullValue.INSTANCE : value;
  }

  /** Gives copies of a value as it is now; null if it cannot be read back. */
  Supplier<@Nullable ValueWrapper> snapshot(@Nullable Object value) {
    if (value == null) {
      return () -> NULL;
    }
    Supplier<@Nullable Object> copies = aside().snapshot(value);
    return () -> found(copies.get());
  }

  /** Whether a reading needs neither a load nor a refresh. */
  boolean satisfies(Reading<Object> reading) {
    return aside().satisfies(reading);
  }

  /** Completes a reading, with one load among all JVMs if it is a miss. */
  @Nullable Object complete(
      Object key, Reading<Object> reading, Supplier<@Nullable Object> loader) {
    if (satisfies(reading)) {
      return unwrap(reading.value());
    }
    return unwrap(
        aside()
            .complete(
                key,
                reading,
                Source.<Object, Object>of(ignored -> wrap(loader.get()), Expiry.BY_POLICY)));
  }

  Ticket<Object, Object> ticket(Object key, Reading<Object> miss) {
    return aside().ticket(key, miss);
  }

  /** Notes that one more handle has been given a ticket. */
  void countHandle() {
    if (!handlesAreFresh()) {
      handlesWithTickets.incrementAndGet();
    }
  }

  /**
   * Stores a loaded value unless a write has overtaken it. On the first call through a handle that
   * somebody keeps, this may be another call's {@code @CachePut} in disguise. So until the cache
   * has seen that handles are not kept, a value that was not stored takes the entry with it.
   */
  void fill(Ticket<Object, Object> ticket, @Nullable Object value) {
    if (!aside().fill(ticket, wrap(value))) {
      dropUnstored(ticket.key());
    }
  }

  /** See {@link #fill}. */
  void dropUnstored(Object key) {
    if (!handlesAreFresh()) {
      try {
        evict(key);
      } catch (RedisAccessException e) {
        LOG.debug("Cache '{}' will evict an entry when Redis is back", cache.getName(), e);
      }
    }
  }

  private boolean handlesAreFresh() {
    return handlesWithTickets.get() > 1;
  }

  void warnOfKeptHandle() {
    if (!warned) {
      warned = true;
      LOG.warn(
          "A CacheResolver or CacheManager keeps the Cache object of '{}' between calls, so a slow"
              + " @Cacheable method can store an outdated value. Call getCache for each use, or"
              + " set sync=true.",
          cache.getName());
    }
  }

  /** Replaces the entry. If the value cannot be stored, the old one goes all the same. */
  void put(Object key, @Nullable Object value) {
    Object stored = wrap(value);
    if (stored == null) {
      evict(key);
      return;
    }
    try {
      cache.engine().writes().apply(putting(key, stored));
    } catch (RedisAccessException e) {
      throw e; // The engine has remembered it as an invalidation.
    } catch (RuntimeException e) {
      evict(key);
      throw e;
    }
  }

  /** Returns what is there, or null if the value was stored. */
  @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    Object stored = wrap(value);
    if (stored == null) {
      return found(read(key));
    }
    ValueWrapper present = null;
    // An entry that refuses the put may be gone again before it is read.
    while (present == null
        && cache.engine().writes().apply(putting(key, stored).ifAbsent()).existed()) {
      present = found(read(key).value());
    }
    return present;
  }

  private Intent<Object, Object> putting(Object key, Object stored) {
    return Intent.put(key, stored).living(aside().boundedLife());
  }

  void evict(Object key) {
    cache.invalidate(key);
  }

  private CacheAside<Object, Object> aside() {
    return cache.engine().cacheAside();
  }
}
