package dev.keystamp.spring.internal.advice;

import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spring.internal.advice.ResolvedCache.Read;
import dev.keystamp.spring.internal.cache.SpringCache;
import dev.keystamp.spring.internal.cache.Terms;
import dev.keystamp.spring.internal.tx.JoinedTransaction;
import dev.keystamp.spring.internal.tx.ManagedCache;
import dev.keystamp.spring.internal.tx.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/** Looks a call's items up, in one cache after another until each is found. */
final class CallReads {
  private final List<Item> items;
  private final @Nullable JoinedTransaction transaction;
  private final ManagerAccess threads;
  private final @Nullable Supplier<@Nullable Object> loadOnce;

  /**
   * Prepares the reads of one call.
   *
   * @param threads where a cache that can only block is read from
   * @param loadOnce for {@code sync = true}, runs the method again to refresh an entry
   */
  CallReads(
      List<Item> items,
      @Nullable JoinedTransaction transaction,
      ManagerAccess threads,
      @Nullable Supplier<@Nullable Object> loadOnce) {
    this.items = items;
    this.transaction = transaction;
    this.threads = threads;
    this.loadOnce = loadOnce;
  }

  CompletableFuture<?> read(Step step, Waiting waiting) {
    List<Item> wanted = new ArrayList<>(items.size());
    List<Object> keys = new ArrayList<>(items.size());
    for (Item item : items) {
      if (!item.isHit() && step.applies(item, null)) {
        wanted.add(item);
        keys.add(step.key(item, null));
      }
    }
    return readFrom(0, step, wanted, keys, waiting);
  }

  /** Reads, on this thread, for a call that {@link PlannedCall#isOneRead}. */
  void readOne(Step step) {
    Item item = items.get(0);
    if (!step.applies(item, null)) {
      return;
    }
    Object key = step.key(item, null);
    ResolvedCache cache = step.caches().get(0);
    SpringCache ours = (SpringCache) cache.cache;
    CacheView<Object, Object> view = ours.managed().seenBy(transaction);
    Read read;
    try {
      read = cache.readOf(step, ours, key, view.lookUp(key, onMiss()));
    } catch (RuntimeException e) {
      excuse(e, step, cache, key);
      return;
    }
    take(read, item);
  }

  private OnMiss onMiss() {
    return loadOnce != null ? OnMiss.LOAD_ONCE : OnMiss.LOAD;
  }

  private CompletableFuture<?> readFrom(
      int index, Step step, List<Item> wanted, List<Object> keys, Waiting waiting) {
    if (wanted.isEmpty() || index == step.caches().size()) {
      return Waiting.done();
    }
    ResolvedCache cache = step.caches().get(index);
    return read(step, cache, keys, waiting)
        .exceptionally(failure -> excuse(failure, step, cache, keys.get(0)))
        .thenCompose(
            reads -> {
              List<Item> missing = new ArrayList<>(0);
              List<Object> missingKeys = new ArrayList<>(0);
              for (int i = 0; i < wanted.size(); i++) {
                if (reads.isEmpty() || !take(reads.get(i), wanted.get(i))) {
                  missing.add(wanted.get(i));
                  missingKeys.add(keys.get(i));
                }
              }
              return readFrom(index + 1, step, missing, missingKeys, waiting);
            });
  }

  private CompletableFuture<List<Read>> read(
      Step step, ResolvedCache cache, List<Object> keys, Waiting waiting) {
    if (!(cache.cache instanceof SpringCache ours)) {
      return waiting.call(
          threads,
          () ->
              keys.stream()
                  .map(key -> cache.readIndirectly(step, key, transaction, threads))
                  .toList());
    }
    ManagedCache managed = ours.managed();
    // In a transaction, if only one that begins now, tokens cost no round trip of their own.
    CacheView<Object, Object> view =
        transaction == null && step.method().items != Items.WHOLE
            ? managed.access().in(managed.manager().begin(System.nanoTime()))
            : managed.seenBy(transaction);
    return cache.read(step, keys, view, onMiss(), waiting);
  }

  /** A failure of the load that this call waited for is the method's, and no fault of the cache. */
  private static List<Read> excuse(Throwable failure, Step step, ResolvedCache cache, Object key) {
    RuntimeException cause = Waiting.causeOf(failure);
    if (cause instanceof ThrowableWrapper) {
      throw cause;
    }
    step.errors().handleCacheGetError(cause, cache.cache, key);
    return List.of();
  }

  private boolean take(Read read, Item item) {
    ValueWrapper hit = read.hit();
    if (hit == null) {
      item.misses.add(read.miss());
      return false;
    }
    item.found(hit.get());
    Lookup<Object> lookup = read.lookup();
    Supplier<@Nullable Object> load = loadOnce;
    if (load != null && lookup != null && read.miss().cache().cache instanceof SpringCache ours) {
      lookup.refreshIfDue(() -> reloaded(read.miss().step(), ours, item, load.get()));
    }
    return true;
  }

  private static NewEntry<Object> reloaded(
      Step step, SpringCache cache, Item item, @Nullable Object value) {
    Terms terms = step.termsOf(item, value);
    if (terms == null) {
      throw new IllegalStateException("The result of " + step.method() + " cannot be cached");
    }
    return cache.entry(value, terms);
  }
}
