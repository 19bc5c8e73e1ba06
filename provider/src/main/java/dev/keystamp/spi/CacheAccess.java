package dev.keystamp.spi;

import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import javax.cache.Cache;

/**
 * A cache as an integration sees it. Its own methods take effect at once. It is safe for any number
 * of threads.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface CacheAccess<K, V> extends CacheView<K, V>, AutoCloseable {
  /**
   * The access to one of Keystamp's caches.
   *
   * @throws IllegalArgumentException if it is another provider's
   */
  @SuppressWarnings("unchecked")
  static <K, V> CacheAccess<K, V> of(Cache<K, V> cache) {
    return cache.unwrap(CacheAccess.class);
  }

  /** The cache's name. */
  String name();

  /** Whether the cache has {@code on-outage=throw}. */
  boolean throwsOnOutage();

  /**
   * This cache as a transaction of the same manager sees it. The view is cheap to get again. Once
   * the transaction has completed, it acts at once, like this access.
   */
  CacheView<K, V> in(Transaction transaction);

  /**
   * Has Redis note which keys change when, from now on. What a transaction loads is stored only if
   * the journal ran when it began, so call this on opening. Otherwise the first such load starts
   * it. It takes a round trip, and throws only for a wrong set-up.
   */
  void keepJournal();

  /** Stores an entry unless there is one, and tells whether it did. */
  boolean putIfAbsent(K key, NewEntry<V> entry);

  /**
   * The latest time at which each key can have changed, in microseconds of Redis's clock. This is
   * for a cache {@linkplain FrameworkCache#oneClock on one clock} whose keys stand for tables, and
   * which holds nothing else. It takes one round trip, or two if a key has changed since it was
   * last asked for.
   *
   * @return no time for a key that a transaction holds, or while Redis is away
   */
  List<OptionalLong> lastChanges(List<? extends K> keys);

  /** Like {@link #lastChanges}, without blocking. It may complete on one of Keystamp's threads. */
  CompletionStage<List<OptionalLong>> lastChangesAsync(List<? extends K> keys);

  /**
   * A time that the clock of {@link #lastChanges} had reached at this {@link System#nanoTime}, or 0
   * if Redis has never answered. It takes a round trip at most once a minute.
   */
  long timeAt(long nanos);

  /** Closes the cache, and keeps its data. */
  @Override
  void close();
}
