package dev.keystamp.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.keystamp.AsyncKeystampCache;
import dev.keystamp.Index;
import dev.keystamp.Versioned;
import dev.keystamp.internal.engine.async.AsyncCalls;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.entry.LoadSource;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.scan.Removals;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Outcome;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.CacheException;
import javax.cache.integration.CacheLoader;
import javax.cache.processor.EntryProcessor;
import org.jspecify.annotations.Nullable;

/** Checks each call's arguments, hands it to the engine's queue, and shapes the result. */
final class AsyncRedisCache<K, V> implements AsyncKeystampCache<K, V> {
  private final RedisCache<K, V> cache;
  private final AsyncCalls<K, V> calls;

  AsyncRedisCache(RedisCache<K, V> cache, AsyncCalls<K, V> calls) {
    this.cache = cache;
    this.calls = calls;
  }

  @Override
  public CompletionStage<@Nullable V> get(K key) {
    CacheLoader<K, V> loader = cache.readThrough();
    return loader == null
        ? this.<@Nullable V>read(key, Reading::value)
        : load(key, () -> LoadSource.through(loader));
  }

  @Override
  public CompletionStage<Map<K, V>> getAll(Set<? extends K> keys) {
    CacheLoader<K, V> loader = cache.readThrough();
    return attempt(
        () -> {
          List<K> all = cache.keys(keys);
          return loader == null
              ? calls.readAll(all)
              : calls.load(all, LoadSource.throughAll(loader), values -> values);
        });
  }

  @Override
  public CompletionStage<Boolean> containsKey(K key) {
    return attempt(() -> calls.contains(cache.key(key)));
  }

  @Override
  public CompletionStage<@Nullable Versioned<V>> getVersioned(K key) {
    return this.<@Nullable Versioned<V>>read(key, RedisCache::versioned);
  }

  @Override
  public CompletionStage<@Nullable V> getOrLoad(
      K key, Function<? super K, ? extends @Nullable V> loader) {
    return load(key, () -> sourceOf(loader, Expiry.BY_POLICY));
  }

  @Override
  public CompletionStage<@Nullable V> getOrLoad(
      K key, Duration ttl, Function<? super K, ? extends @Nullable V> loader) {
    return load(key, () -> sourceOf(loader, Expiry.lifeOf(ttl)));
  }

  @Override
  public CompletionStage<@Nullable V> getOrLoadAsync(
      K key, Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader) {
    return load(key, () -> awaitedSourceOf(loader, Expiry.BY_POLICY));
  }

  @Override
  public CompletionStage<@Nullable V> getOrLoadAsync(
      K key,
      Duration ttl,
      Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader) {
    return load(key, () -> awaitedSourceOf(loader, Expiry.lifeOf(ttl)));
  }

  @Override
  public CompletionStage<Map<K, V>> getAllOrLoad(
      Collection<? extends K> keys, Function<Set<K>, ? extends Map<K, ? extends V>> loader) {
    return attempt(
        () ->
            calls.load(
                cache.keys(keys),
                LoadSource.<K, V>ofAll(requireNonNull(loader, "loader")),
                values -> values));
  }

  @Override
  public CompletionStage<Map<K, V>> getAllOrLoadAsync(
      Collection<? extends K> keys,
      Function<Set<K>, ? extends CompletionStage<? extends Map<K, ? extends V>>> loader) {
    return attempt(
        () -> {
          requireNonNull(loader, "loader");
          return getAllOrLoad(keys, missing -> await(loader.apply(missing)));
        });
  }

  @Override
  public <I> CompletionStage<@Nullable V> getBy(Index<V, I> index, I indexKey) {
    return AsyncRedisCache.<@Nullable V>attempt(
        () -> calls.<@Nullable V>search(() -> cache.getBy(index, indexKey)));
  }

  @Override
  public <I> CompletionStage<@Nullable V> getOrLoadBy(
      Index<V, I> index,
      I indexKey,
      Function<? super I, ? extends @Nullable V> loader,
      Function<? super V, ? extends K> keyOf) {
    return AsyncRedisCache.<@Nullable V>attempt(
        () ->
            calls.<@Nullable V>searchOrLoad(
                () -> cache.getOrLoadBy(index, indexKey, loader, keyOf)));
  }

  @Override
  public <I> CompletionStage<Map<K, V>> getAllBy(Index<V, I> index, I indexKey) {
    return attempt(() -> calls.search(() -> cache.getAllBy(index, indexKey)));
  }

  @Override
  public CompletionStage<@Nullable Void> put(K key, V value) {
    return this.<@Nullable Void>write(() -> cache.putting(key, value), outcome -> null);
  }

  @Override
  public CompletionStage<@Nullable Void> put(K key, V value, Duration ttl) {
    return this.<@Nullable Void>write(
        () -> cache.putting(key, value).living(Expiry.lifeOf(ttl)), outcome -> null);
  }

  @Override
  public CompletionStage<@Nullable Void> putAll(Map<? extends K, ? extends V> map) {
    return AsyncRedisCache.<@Nullable Void>attempt(() -> calls.writeAll(cache.puttingAll(map)));
  }

  @Override
  public CompletionStage<Boolean> putIfAbsent(K key, V value) {
    return applied(() -> cache.putting(key, value).ifAbsent());
  }

  @Override
  public CompletionStage<Long> putVersioned(K key, V value) {
    return write(() -> cache.putting(key, value), Outcome::version);
  }

  @Override
  public CompletionStage<Boolean> putIfNewer(K key, V value, long sourceVersion) {
    return applied(() -> cache.putting(key, value).ifNewer(sourceVersion));
  }

  @Override
  public CompletionStage<@Nullable V> getAndPut(K key, V value) {
    return old(() -> cache.putting(key, value));
  }

  @Override
  public CompletionStage<Boolean> replace(K key, V value) {
    return applied(() -> cache.putting(key, value).ifPresent());
  }

  @Override
  public CompletionStage<Boolean> replace(K key, V oldValue, V newValue) {
    return applied(
        () -> cache.putting(key, newValue).ifEquals(requireNonNull(oldValue, "oldValue")));
  }

  @Override
  public CompletionStage<Boolean> replaceIfVersion(K key, long version, V value) {
    return applied(() -> cache.putting(key, value).ifVersion(version));
  }

  @Override
  public CompletionStage<@Nullable V> getAndReplace(K key, V value) {
    return old(() -> cache.putting(key, value).ifPresent());
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> CompletionStage<@Nullable T> invoke(
      K key, EntryProcessor<K, V, T> processor, Object... arguments) {
    return this.<@Nullable T>write(
        () -> cache.processing(key, processor, arguments), outcome -> (T) outcome.result());
  }

  @Override
  public CompletionStage<Boolean> remove(K key) {
    return write(() -> cache.removing(key), Outcome::existed);
  }

  @Override
  public CompletionStage<Boolean> remove(K key, V oldValue) {
    return applied(() -> cache.removing(key).ifEquals(requireNonNull(oldValue, "oldValue")));
  }

  @Override
  public CompletionStage<Boolean> removeIfVersion(K key, long version) {
    return applied(() -> cache.removing(key).ifVersion(version));
  }

  @Override
  public CompletionStage<Boolean> removeIfNewer(K key, long sourceVersion) {
    return applied(() -> cache.removing(key).ifNewer(sourceVersion));
  }

  @Override
  public CompletionStage<@Nullable V> getAndRemove(K key) {
    return old(() -> cache.removing(key));
  }

  @Override
  public CompletionStage<@Nullable Void> removeAll(Set<? extends K> keys) {
    return AsyncRedisCache.<@Nullable Void>attempt(
        () -> calls.writeAll(cache.keys(keys).stream().map(cache::removing).toList()));
  }

  @Override
  public CompletionStage<@Nullable Void> removeAll() {
    return empty(cache::removeAll);
  }

  @Override
  public <I> CompletionStage<Long> removeAllBy(Index<V, I> index, I indexKey) {
    return attempt(() -> calls.writeAny(() -> cache.removeAllBy(index, indexKey)));
  }

  @Override
  public CompletionStage<@Nullable Void> invalidate(K key) {
    return AsyncRedisCache.<@Nullable Void>attempt(() -> invalidateEach(List.of(cache.key(key))));
  }

  @Override
  public CompletionStage<@Nullable Void> invalidateAll(Collection<? extends K> keys) {
    return AsyncRedisCache.<@Nullable Void>attempt(() -> invalidateEach(cache.keys(keys)));
  }

  @Override
  public CompletionStage<@Nullable Void> clear() {
    return empty(cache::clear);
  }

  private <T extends @Nullable Object> CompletionStage<T> read(
      K key, Function<Reading<V>, T> shape) {
    return attempt(() -> calls.<T>read(List.of(cache.key(key)), one -> shape.apply(one.get(0))));
  }

  private CompletionStage<@Nullable V> load(K key, Supplier<LoadSource<K, V>> source) {
    return AsyncRedisCache.<@Nullable V>attempt(
        () ->
            calls.<@Nullable V>load(
                List.of(cache.key(key)), source.get(), values -> values.get(key)));
  }

  private <T extends @Nullable Object> CompletionStage<T> write(
      Supplier<Intent<K, V>> intent, Function<Outcome<V>, T> shape) {
    return attempt(() -> calls.write(intent.get(), shape));
  }

  private CompletionStage<Boolean> applied(Supplier<Intent<K, V>> intent) {
    return write(intent, Outcome::applied);
  }

  private CompletionStage<@Nullable V> old(Supplier<Intent<K, V>> intent) {
    return this.<@Nullable V>write(() -> intent.get().returningOld(), Outcome::old);
  }

  private CompletionStage<@Nullable Void> invalidateEach(List<K> keys) {
    Removals<K, V> removals = cache.engine().removals();
    CompletionStage<@Nullable Void> stage = calls.writeAll(removals.invalidationsOf(keys));
    removals.invalidateAgainLater(keys);
    return stage;
  }

  private CompletionStage<@Nullable Void> empty(Runnable call) {
    return AsyncRedisCache.<@Nullable Void>attempt(
        () -> calls.<@Nullable Void>writeAny(() -> run(call)));
  }

  private static @Nullable Void run(Runnable call) {
    call.run();
    return null;
  }

  /** Turns a refusal into a failed stage. */
  private static <T extends @Nullable Object> CompletionStage<T> attempt(
      Supplier<CompletionStage<T>> submission) {
    try {
      return submission.get();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private LoadSource<K, V> sourceOf(Function<? super K, ? extends @Nullable V> loader, long life) {
    return LoadSource.<K, V>of(requireNonNull(loader, "loader"), life);
  }

  private LoadSource<K, V> awaitedSourceOf(
      Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader, long life) {
    requireNonNull(loader, "loader");
    return sourceOf(key -> await(loader.apply(key)), life);
  }

  /** A lease belongs to a thread, so the loader's thread waits for the stage. */
  private static <T extends @Nullable Object> T await(CompletionStage<T> loading) {
    try {
      return requireNonNull(loading, "the loader's stage").toCompletableFuture().get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CacheException("Interrupted while waiting for a loader's stage", e);
    }
  }
}
