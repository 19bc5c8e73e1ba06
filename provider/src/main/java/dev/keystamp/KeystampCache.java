package dev.keystamp;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * A cache with secondary keys, versions, and loading that cannot store a replaced row. Get it with
 * {@code cache.unwrap(KeystampCache.class)}.
 *
 * <p>Once a write, a removal or {@link #clear} has returned, no JVM reads what it replaced, and no
 * load that began before it is stored.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface KeystampCache<K, V> extends Cache<K, V> {

  /** Stores a value that lives this long, whatever the cache's expiry policy. */
  void put(K key, V value, Duration ttl);

  /**
   * Returns the cached value, or loads and stores it. One caller among all JVMs runs its loader
   * while the others wait for the result. A loader's exception reaches its caller, and those in its
   * JVM who waited, as it is. A result that cannot be stored is returned all the same.
   *
   * @param loader returns null if there is no such row, which is remembered for a short while
   */
  @Nullable V getOrLoad(K key, Function<? super K, ? extends @Nullable V> loader);

  /** Like {@link #getOrLoad(Object, Function)}, with the life of a loaded entry. */
  @Nullable V getOrLoad(K key, Duration ttl, Function<? super K, ? extends @Nullable V> loader);

  /**
   * Returns the values of all keys that have one, with one call of the loader for all misses that
   * no other caller is loading.
   *
   * @param loader leaves out the keys that have no row
   */
  Map<K, V> getAllOrLoad(
      Collection<? extends K> keys, Function<Set<K>, ? extends Map<K, ? extends V>> loader);

  /**
   * Keeps an entry empty while its row changes, so that no JVM reads the old row from the commit
   * on, even if this one dies. Open it before the commit, and close it afterwards:
   *
   * <pre>{@code
   * try (Change change = users.changing(7L)) {
   *   database.updateAndCommit(row);
   * }
   * }</pre>
   *
   * <p>Each end is one round trip. Readers do not wait meanwhile: they load for themselves. It
   * calls no {@code CacheWriter}.
   *
   * @throws RedisAccessException only under {@code on-outage=throw}
   */
  Change changing(K key);

  /** Like {@link #changing}, for many keys. */
  Change changingAll(Collection<? extends K> keys);

  /** Like {@link #changing}, for all entries that have this key in an index. */
  <I> Change changingAllBy(Index<V, I> index, I indexKey);

  /** Drops an entry and voids its loads in flight. It calls no {@code CacheWriter}. */
  void invalidate(K key);

  /** Like {@link #invalidate}, for many keys. */
  void invalidateAll(Collection<? extends K> keys);

  /**
   * Returns the value that has this key in a unique index, or null.
   *
   * @throws IllegalArgumentException if the index is not unique or not in the cache's configuration
   */
  <I> @Nullable V getBy(Index<V, I> index, I indexKey);

  /**
   * Like {@link #getBy}, but loads and stores the value on a miss. A missing row is remembered for
   * a short while, or until any entry of the cache changes.
   *
   * @param keyOf gives a loaded value's key in the cache
   */
  <I> @Nullable V getOrLoadBy(
      Index<V, I> index,
      I indexKey,
      Function<? super I, ? extends @Nullable V> loader,
      Function<? super V, ? extends K> keyOf);

  /** Returns the cached entries that have this key in an index. The source may hold more. */
  <I> Map<K, V> getAllBy(Index<V, I> index, I indexKey);

  /**
   * Invalidates all entries that have this key in an index, which need not be in this JVM's
   * configuration. It calls no {@code CacheWriter}.
   *
   * @return how many entries it found and removed
   */
  <I> long removeAllBy(Index<V, I> index, I indexKey);

  /** Returns the cached value with its version, or null. It does not read through. */
  @Nullable Versioned<V> getVersioned(K key);

  /** Stores a value and returns its version, or 0 if the write was dropped during an outage. */
  long putVersioned(K key, V value);

  /** Replaces the entry if it still has this version, and tells whether it did. */
  boolean replaceIfVersion(K key, long version, V value);

  /** Removes the entry if it still has this version, and tells whether it did. */
  boolean removeIfVersion(K key, long version);

  /**
   * Stores a value unless the cache has seen this or a later version of the source's row, for
   * updates that arrive out of order. The cache forgets that version when the entry goes. It calls
   * no {@code CacheWriter}.
   *
   * @return whether it was stored
   */
  boolean putIfNewer(K key, V value, long sourceVersion);

  /**
   * The counterpart of {@link #putIfNewer} for a deleted row. The version is remembered for as long
   * as a loaded entry would live, so that a late update does not bring the row back.
   *
   * @return whether the removal was the newest change
   */
  boolean removeIfNewer(K key, long sourceVersion);

  /** Returns this cache's operations in a form that does not block. */
  AsyncKeystampCache<K, V> async();
}
