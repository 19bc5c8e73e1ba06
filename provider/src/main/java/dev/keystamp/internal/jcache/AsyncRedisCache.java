package dev.keystamp.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.keystamp.AsyncKeystampCache;
import dev.keystamp.Index;
import dev.keystamp.Versioned;
import dev.keystamp.internal.engine.async.AsyncCalls;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.entry.Source;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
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

/** Copies each call's arguments, and hands the blocking form of the call to the engine's queue. */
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
        ? this.<@Nullable V>read(key, () -> cache.get(key))
        : load(key, () -> Source.through(loader));
  }

  @Override
  public CompletionStage<Map<K, V>> getAll(Set<? extends K> keys) {
    CacheLoader<K, V> loader = cache.readThrough();
    return attempt(
        () -> {
          List<K> all = cache.keys(keys);
          return loader == null
              ? calls.read(all, () -> cache.getAll(new LinkedHashSet<>(all)))
              : calls.load(all, Source.throughAll(loader), values -> values);
        });
  }

  @Override
  public CompletionStage<Boolean> containsKey(K key) {
    return read(key, () -> cache.containsKey(key));
  }

  @Override
  public CompletionStage<@Nullable Versioned<V>> getVersioned(K key) {
    return this.<@Nullable Versioned<V>>read(key, () -> cache.getVersioned(key));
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
                new Source<K, V>(requireNonNull(loader, "loader"), Expiry.BY_POLICY, true),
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
    return this.<@Nullable Void>write(key, value, copy -> run(() -> cache.put(key, copy)));
  }

  @Override
  public CompletionStage<@Nullable Void> put(K key, V value, Duration ttl) {
    return this.<@Nullable Void>write(key, value, copy -> run(() -> cache.put(key, copy, ttl)));
  }

  @Override
  public CompletionStage<@Nullable Void> putAll(Map<? extends K, ? extends V> map) {
    return AsyncRedisCache.<@Nullable Void>attempt(
        () -> {
          Map<K, V> copies = new LinkedHashMap<>();
          requireNonNull(map, "map")
              .forEach((key, value) -> copies.put(cache.key(key), calls.snapshot(value)));
          return calls.<@Nullable Void>write(
              copies.keySet(), () -> run(() -> cache.putAll(copies)));
        });
  }

  @Override
  public CompletionStage<Boolean> putIfAbsent(K key, V value) {
    return write(key, value, copy -> cache.putIfAbsent(key, copy));
  }

  @Override
  public CompletionStage<Long> putVersioned(K key, V value) {
    return write(key, value, copy -> cache.putVersioned(key, copy));
  }

  @Override
  public CompletionStage<Boolean> putIfNewer(K key, V value, long sourceVersion) {
    return write(key, value, copy -> cache.putIfNewer(key, copy, sourceVersion));
  }

  @Override
  public CompletionStage<@Nullable V> getAndPut(K key, V value) {
    return this.<@Nullable V>write(key, value, copy -> cache.getAndPut(key, copy));
  }

  @Override
  public CompletionStage<Boolean> replace(K key, V value) {
    return write(key, value, copy -> cache.replace(key, copy));
  }

  @Override
  public CompletionStage<Boolean> replace(K key, V oldValue, V newValue) {
    return attempt(
        () -> {
          V expected = calls.snapshot(oldValue);
          return write(key, newValue, copy -> cache.replace(key, expected, copy));
        });
  }

  @Override
  public CompletionStage<Boolean> replaceIfVersion(K key, long version, V value) {
    return write(key, value, copy -> cache.replaceIfVersion(key, version, copy));
  }

  @Override
  public CompletionStage<@Nullable V> getAndReplace(K key, V value) {
    return this.<@Nullable V>write(key, value, copy -> cache.getAndReplace(key, copy));
  }

  @Override
  public <T> CompletionStage<@Nullable T> invoke(
      K key, EntryProcessor<K, V, T> processor, Object... arguments) {
    return AsyncRedisCache.<@Nullable T>attempt(
        () ->
            calls.<@Nullable T>process(
                cache.key(key), () -> cache.invoke(key, processor, arguments)));
  }

  @Override
  public CompletionStage<Boolean> remove(K key) {
    return write(key, () -> cache.remove(key));
  }

  @Override
  public CompletionStage<Boolean> remove(K key, V oldValue) {
    return write(key, oldValue, expected -> cache.remove(key, expected));
  }

  @Override
  public CompletionStage<Boolean> removeIfVersion(K key, long version) {
    return write(key, () -> cache.removeIfVersion(key, version));
  }

  @Override
  public CompletionStage<Boolean> removeIfNewer(K key, long sourceVersion) {
    return write(key, () -> cache.removeIfNewer(key, sourceVersion));
  }

  @Override
  public CompletionStage<@Nullable V> getAndRemove(K key) {
    return this.<@Nullable V>write(key, () -> cache.getAndRemove(key));
  }

  @Override
  public CompletionStage<@Nullable Void> removeAll(Set<? extends K> keys) {
    return writeAll(keys, all -> run(() -> cache.removeAll(new LinkedHashSet<>(all))));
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
    return this.<@Nullable Void>write(key, () -> run(() -> cache.invalidate(key)));
  }

  @Override
  public CompletionStage<@Nullable Void> invalidateAll(Collection<? extends K> keys) {
    return writeAll(keys, all -> run(() -> cache.invalidateAll(all)));
  }

  @Override
  public CompletionStage<@Nullable Void> clear() {
    return empty(cache::clear);
  }

  private <T extends @Nullable Object> CompletionStage<T> read(K key, Supplier<T> call) {
    return attempt(() -> calls.read(List.of(cache.key(key)), call));
  }

  private CompletionStage<@Nullable V> load(K key, Supplier<Source<K, V>> source) {
    return AsyncRedisCache.<@Nullable V>attempt(
        () ->
            calls.<@Nullable V>load(
                List.of(cache.key(key)), source.get(), values -> values.get(key)));
  }

  private <T extends @Nullable Object> CompletionStage<T> write(K key, Supplier<T> call) {
    return attempt(() -> calls.write(List.of(cache.key(key)), call));
  }

  private <T extends @Nullable Object> CompletionStage<T> write(
      K key, V value, Function<V, T> call) {
    return attempt(
        () -> {
          List<K> keys = List.of(cache.key(key));
          V copy = calls.snapshot(value);
          return calls.write(keys, () -> call.apply(copy));
        });
  }

  private CompletionStage<@Nullable Void> writeAll(
      Collection<? extends K> keys, Function<List<K>, @Nullable Void> call) {
    return AsyncRedisCache.<@Nullable Void>attempt(
        () -> {
          List<K> all = cache.keys(keys);
          return calls.<@Nullable Void>write(all, () -> call.apply(all));
        });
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

  private Source<K, V> sourceOf(Function<? super K, ? extends @Nullable V> loader, long life) {
    return Source.<K, V>of(requireNonNull(loader, "loader"), life);
  }

  private Source<K, V> awaitedSourceOf(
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
