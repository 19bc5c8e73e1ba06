package dev.keystamp.hibernate.internal;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.tx.Transactions;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One cache under Hibernate's rules for failure. Writes never throw, since most follow a commit. A
 * key or value that cannot be encoded stays uncached. A read throws Hibernate's own exception for
 * what the engine does not count as a miss, such as a wrong password.
 */
final class Entries {
  /** The token of a hold that was never taken. */
  static final long NO_HOLD = 0;

  private static final Logger LOG = LoggerFactory.getLogger(Entries.class);

  /** How long a writer that has died keeps others from caching. */
  private static final Duration HOLD = Duration.ofMinutes(1);

  private final CacheEngine<Object, Object> engine;
  private final Transactions<Object, Object> transactions;
  private final AtomicBoolean warned = new AtomicBoolean();

  Entries(CacheEngine<Object, Object> engine) {
    this.engine = engine;
    this.transactions = engine.transactions();
    transactions.open();
  }

  @Nullable Object get(Object key) {
    Reading<Object> reading = read(key);
    return reading == null ? null : reading.value();
  }

  /** Misses if the entry may be newer than a snapshot that was taken after this moment. */
  @Nullable Object getAsOf(Object key, long nanos) {
    Reading<Object> reading = read(key);
    return reading != null && transactions.predates(reading, nanos) ? reading.value() : null;
  }

  private @Nullable Reading<Object> read(Object key) {
    try {
      Reading<Object> reading = engine.reads().get(key);
      transactions.discardUndecodable(reading);
      return reading;
    } catch (CacheException e) {
      excuse(e);
      return null;
    }
  }

  boolean contains(Object key) {
    return attempt(() -> engine.reads().contains(key), false);
  }

  boolean fill(Object key, Object value, long beganNanos, boolean overwrite) {
    return attempt(() -> transactions.fill(key, value, beganNanos, overwrite), false);
  }

  long hold(Object key) {
    return attempt(() -> transactions.hold(key, HOLD), NO_HOLD);
  }

  boolean release(Object key, long token, @Nullable Object value) {
    return attempt(() -> transactions.release(key, token, value), false);
  }

  void remove(Object key) {
    release(key, NO_HOLD, null);
  }

  long holdAll() {
    return transactions.holdAll(HOLD);
  }

  void releaseAll(long token) {
    transactions.releaseAll(token);
  }

  void clear() {
    transactions.clear();
  }

  long timeAt(long nanos) {
    return transactions.timeAt(nanos);
  }

  OptionalLong recordLastChange(Object key) {
    return transactions.recordLastChange(key, time -> time);
  }

  private <T> T attempt(Supplier<T> call, T otherwise) {
    try {
      return call.get();
    } catch (CacheException e) {
      excuse(e);
      return otherwise;
    }
  }

  private void excuse(CacheException failure) {
    if (failure instanceof RedisAccessException) {
      throw new org.hibernate.cache.CacheException(failure.getMessage(), failure);
    }
    if (warned.compareAndSet(false, true)) {
      LOG.warn(
          "Cache '{}' leaves out what it cannot encode: {} Others like it are not logged.",
          engine.name(),
          failure.getMessage());
    }
  }
}
