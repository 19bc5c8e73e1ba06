package dev.keystamp;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import javax.cache.processor.EntryProcessor;
import org.jspecify.annotations.Nullable;

/**
 * A cache's operations as stages. Get it with {@link KeystampCache#async}. Each method does what
 * its namesake in {@link KeystampCache} does, and what that promises on return holds when the stage
 * completes. No method blocks or throws: a bad argument, a closed cache or a full queue fails the
 * stage.
 *
 * <p>Calls for one key run in the order in which they were made. A call by index, and {@link
 * #clear}, waits for all earlier writes. Cancelling a stage does not cancel its call.
 *
 * <p>Values and collections are copied before a method returns, so the caller may change them
 * afterwards. Keys must not change until the stage completes.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface AsyncKeystampCache<K, V> {

  /** Gives the value, or null. */
  CompletionStage<@Nullable V> get(K key);

  /** Gives the values of those keys that have one. */
  CompletionStage<Map<K, V>> getAll(Set<? extends K> keys);

  /** Tells whether there is an entry. */
  CompletionStage<Boolean> containsKey(K key);

  /** Gives the value with its version, or null. */
  CompletionStage<@Nullable Versioned<V>> getVersioned(K key);

  /** Gives the cached value, or loads and stores it. The loader may block. */
  CompletionStage<@Nullable V> getOrLoad(K key, Function<? super K, ? extends @Nullable V> loader);

  /** Like {@link #getOrLoad(Object, Function)}, with the life of a loaded entry. */
  CompletionStage<@Nullable V> getOrLoad(
      K key, Duration ttl, Function<? super K, ? extends @Nullable V> loader);

  /**
   * Like {@link #getOrLoad(Object, Function)}, with a loader that returns a stage.
   *
   * @param loader must start its read when it is called, and not hand over one that began earlier
   */
  CompletionStage<@Nullable V> getOrLoadAsync(
      K key, Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader);

  /** Like {@link #getOrLoadAsync(Object, Function)}, with the life of a loaded entry. */
  CompletionStage<@Nullable V> getOrLoadAsync(
      K key,
      Duration ttl,
      Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader);

  /** Gives the values of all keys that have one, with one call of the loader for the misses. */
  CompletionStage<Map<K, V>> getAllOrLoad(
      Collection<? extends K> keys, Function<Set<K>, ? extends Map<K, ? extends V>> loader);

  /** Like {@link #getAllOrLoad}, with a loader that returns a stage. */
  CompletionStage<Map<K, V>> getAllOrLoadAsync(
      Collection<? extends K> keys,
      Function<Set<K>, ? extends CompletionStage<? extends Map<K, ? extends V>>> loader);

  /** Gives the value that has this key in a unique index, or null. */
  <I> CompletionStage<@Nullable V> getBy(Index<V, I> index, I indexKey);

  /** Like {@link #getBy}, but loads and stores the value on a miss. The loader may block. */
  <I> CompletionStage<@Nullable V> getOrLoadBy(
      Index<V, I> index,
      I indexKey,
      Function<? super I, ? extends @Nullable V> loader,
      Function<? super V, ? extends K> keyOf);

  /** Gives the cached entries that have this key in an index. */
  <I> CompletionStage<Map<K, V>> getAllBy(Index<V, I> index, I indexKey);

  /** Stores a value. */
  CompletionStage<@Nullable Void> put(K key, V value);

  /** Stores a value that lives this long. */
  CompletionStage<@Nullable Void> put(K key, V value, Duration ttl);

  /** Stores many values. */
  CompletionStage<@Nullable Void> putAll(Map<? extends K, ? extends V> map);

  /** Stores a value unless there is one, and tells whether it did. */
  CompletionStage<Boolean> putIfAbsent(K key, V value);

  /** Stores a value and gives its version. */
  CompletionStage<Long> putVersioned(K key, V value);

  /** Stores a value unless the cache has seen this or a later version of the source's row. */
  CompletionStage<Boolean> putIfNewer(K key, V value, long sourceVersion);

  /** Stores a value and gives the one that it replaced, or null. */
  CompletionStage<@Nullable V> getAndPut(K key, V value);

  /** Replaces the value if there is one, and tells whether it did. */
  CompletionStage<Boolean> replace(K key, V value);

  /** Replaces the value if it equals the old one, and tells whether it did. */
  CompletionStage<Boolean> replace(K key, V oldValue, V newValue);

  /** Replaces the entry if it still has this version, and tells whether it did. */
  CompletionStage<Boolean> replaceIfVersion(K key, long version, V value);

  /** Replaces the value if there is one, and gives that one, or null. */
  CompletionStage<@Nullable V> getAndReplace(K key, V value);

  /** Runs a processor on an entry atomically, and gives its result. Arguments are not copied. */
  <T> CompletionStage<@Nullable T> invoke(
      K key, EntryProcessor<K, V, T> processor, Object... arguments);

  /** Removes an entry, and tells whether there was one. */
  CompletionStage<Boolean> remove(K key);

  /** Removes an entry if its value equals this one, and tells whether it did. */
  CompletionStage<Boolean> remove(K key, V oldValue);

  /** Removes the entry if it still has this version, and tells whether it did. */
  CompletionStage<Boolean> removeIfVersion(K key, long version);

  /** The counterpart of {@link #putIfNewer} for a deleted row. */
  CompletionStage<Boolean> removeIfNewer(K key, long sourceVersion);

  /** Removes an entry and gives its value, or null. */
  CompletionStage<@Nullable V> getAndRemove(K key);

  /** Removes many entries. */
  CompletionStage<@Nullable Void> removeAll(Set<? extends K> keys);

  /** Removes every entry, and tells the writer and listeners. Later calls wait for it. */
  CompletionStage<@Nullable Void> removeAll();

  /** Invalidates the entries under an index key, and counts them. Later calls wait for it. */
  <I> CompletionStage<Long> removeAllBy(Index<V, I> index, I indexKey);

  /** Drops an entry and voids its loads in flight. It calls no {@code CacheWriter}. */
  CompletionStage<@Nullable Void> invalidate(K key);

  /** Like {@link #invalidate}, for many keys. */
  CompletionStage<@Nullable Void> invalidateAll(Collection<? extends K> keys);

  /** Hides every entry at once. Later calls wait for it. */
  CompletionStage<@Nullable Void> clear();
}
