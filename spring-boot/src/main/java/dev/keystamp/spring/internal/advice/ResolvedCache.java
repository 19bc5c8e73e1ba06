package dev.keystamp.spring.internal.advice;

import dev.keystamp.KeystampCache;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spring.internal.cache.Recording;
import dev.keystamp.spring.internal.cache.SpringCache;
import dev.keystamp.spring.internal.cache.Terms;
import dev.keystamp.spring.internal.tx.Change;
import dev.keystamp.spring.internal.tx.JoinedTransaction;
import dev.keystamp.spring.internal.tx.ManagedCache;
import dev.keystamp.spring.internal.tx.Waiting;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;

/**
 * A cache that a resolver has given for an operation. Keystamp's own is read through the engine. A
 * decorator may change keys and values, and another provider's cache may stand beside ours, so
 * those are called as Spring would call them, under a {@link Recording}.
 */
final class ResolvedCache {
  /** What a read found: a value, or else a miss to answer. */
  record Read(@Nullable ValueWrapper hit, Miss miss, @Nullable Lookup<Object> lookup) {}

  /** A miss, with the operation that it was read for. */
  record Miss(Step step, ResolvedCache cache, Object key, Answer answer) {}

  /** What can be done about a miss. */
  interface Answer {
    /** Sends the value on its way, and returns what waits for it. */
    CompletableFuture<?> store(@Nullable Object value, Terms terms, Waiting waiting);

    /** Ends in an expired value, if the cache allows one, or else in the failure. */
    default CompletableFuture<@Nullable Object> fail(Throwable failure, Waiting waiting) {
      return CompletableFuture.failedFuture(failure);
    }

    default void abandon() {}
  }

  final Cache cache;

  ResolvedCache(Cache resolved) {
    // That decorator would make a load's put after the commit, where it looks like a write.
    this.cache =
        !(resolved instanceof SpringCache)
                && resolved.getNativeCache() instanceof KeystampCache
                && resolved instanceof TransactionAwareCacheDecorator decorator
            ? decorator.getTargetCache()
            : resolved;
  }

  /** Keystamp's cache behind this one; null if it is another provider's. */
  @SuppressWarnings("unchecked")
  @Nullable ManagedCache managed() {
    if (cache instanceof SpringCache ours) {
      return ours.managed();
    }
    return cache.getNativeCache() instanceof KeystampCache<?, ?> ours
        ? new ManagedCache(
            ManagerAccess.of(ours.getCacheManager()),
            CacheAccess.of((KeystampCache<Object, Object>) ours))
        : null;
  }

  /** Reads keys, and answers in their order. */
  CompletableFuture<List<Read>> read(
      Step step,
      List<Object> keys,
      CacheView<Object, Object> view,
      OnMiss onMiss,
      Waiting waiting) {
    SpringCache ours = (SpringCache) cache;
    ManagerAccess manager = ours.managed().manager();
    if (keys.size() == 1) {
      Object key = keys.get(0);
      return waiting
          .call(manager, () -> view.lookUp(key, onMiss), () -> view.lookUpAsync(key, onMiss))
          .thenApply(lookup -> List.of(readOf(step, ours, key, lookup)));
    }
    return waiting
        .call(manager, () -> view.lookUpAll(keys, onMiss), () -> view.lookUpAllAsync(keys, onMiss))
        .thenApply(
            lookups ->
                IntStream.range(0, keys.size())
                    .mapToObj(i -> readOf(step, ours, keys.get(i), lookups.get(i)))
                    .toList());
  }

  /** What a look-up in Keystamp's own cache has come to. */
  Read readOf(Step step, SpringCache ours, Object key, Lookup<Object> lookup) {
    Answer answer =
        new Answer() {
          @Override
          public CompletableFuture<?> store(@Nullable Object value, Terms terms, Waiting waiting) {
            ours.fill(lookup.token().loadedBy(step.method().method), value, terms);
            return Waiting.done();
          }

          @Override
          public CompletableFuture<@Nullable Object> fail(Throwable failure, Waiting waiting) {
            return ours.recover(lookup.token(), failure, waiting);
          }

          @Override
          public void abandon() {
            lookup.token().close();
          }
        };
    return new Read(ours.found(lookup), new Miss(step, this, key, answer), lookup);
  }

  /** Reads one key through Spring's interface, which blocks. */
  Read readIndirectly(
      Step step, Object key, @Nullable JoinedTransaction transaction, ManagerAccess threads) {
    Recording recording = new Recording(transaction, step.method().method);
    ValueWrapper hit = recording.<@Nullable ValueWrapper>of(() -> cache.get(key));
    Answer answer =
        (value, terms, waiting) ->
            waiting.call(
                threads,
                () -> {
                  recording.of(terms, () -> cache.put(key, value));
                  return true;
                });
    return new Read(hit, new Miss(step, this, key, answer), null);
  }

  /** The changes to Keystamp's caches that a call would make. Other caches are changed at once. */
  List<Change> changesOf(Terms terms, Consumer<Cache> call) {
    Recording recording = Recording.ofChanges();
    recording.of(terms, () -> call.accept(cache));
    return recording.takeChanges();
  }
}
