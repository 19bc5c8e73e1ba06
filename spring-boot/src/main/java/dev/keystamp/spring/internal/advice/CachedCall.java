package dev.keystamp.spring.internal.advice;

import static dev.keystamp.spring.internal.advice.MethodExpressions.NOT_YET;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.keystamp.spring.internal.advice.Operation.Kind;
import dev.keystamp.spring.internal.advice.ResolvedCache.Miss;
import dev.keystamp.spring.internal.cache.Terms;
import dev.keystamp.spring.internal.tx.Change;
import dev.keystamp.spring.internal.tx.JoinedTransaction;
import dev.keystamp.spring.internal.tx.MethodChanges;
import dev.keystamp.spring.internal.tx.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/**
 * One run of an annotated method's operations. After {@link #begin} comes one of {@link #answer},
 * {@link #succeeded}, {@link #failed} and {@link #cancelled}. A failure of the method itself
 * travels in a {@link ThrowableWrapper}.
 */
final class CachedCall {
  private final PlannedCall plan;
  private final @Nullable JoinedTransaction transaction;
  private final List<Item> items;
  private final @Nullable MethodChanges changes;

  /** The items that the method is called for. */
  private List<Item> running = List.of();

  private List<Change> evictedFirst = List.of();
  private volatile boolean undone;

  CachedCall(PlannedCall plan, @Nullable JoinedTransaction transaction) {
    this.plan = plan;
    this.transaction = transaction;
    this.items = plan.method().items.split(plan.args());
    this.changes = plan.changesAnything() ? new MethodChanges(transaction) : null;
  }

  /** The method's work is not bound to the transaction of the thread that called it. */
  void leavesThread() {
    if (changes != null && transaction != null) {
      // Nothing is expected yet, so this waits for nothing.
      Waiting.join(changes.mayCommitElsewhere(Waiting.BLOCKING));
    }
  }

  /**
   * Does all that comes before the method, and tells whether it must run.
   *
   * @param reload runs the method on any thread, and waits for its value
   */
  CompletableFuture<Boolean> begin(Supplier<@Nullable Object> reload, Waiting waiting) {
    CallReads reads = readsWith(reload);
    CompletableFuture<?> ready = Waiting.done().thenCompose(ignored -> evictFirst(waiting));
    for (Step step : plan.steps()) {
      if (step.kind() == Kind.READ) {
        ready = ready.thenCompose(ignored -> reads.read(step, waiting));
      }
    }
    return ready
        .thenCompose(ignored -> holdIfRunning(waiting))
        .exceptionallyCompose(failure -> giveUp(failure, waiting));
  }

  /** The same on the caller's thread. The commonest call has one step, and needs no futures. */
  boolean begin(Supplier<@Nullable Object> reload) {
    if (!plan.isOneRead()) {
      return Waiting.join(begin(reload, Waiting.BLOCKING));
    }
    readsWith(reload).readOne(plan.steps().get(0));
    running = items.get(0).isHit() ? List.of() : items;
    return !running.isEmpty();
  }

  private CallReads readsWith(Supplier<@Nullable Object> reload) {
    return new CallReads(items, transaction, plan.manager(), plan.loadsOnce() ? reload : null);
  }

  private CompletableFuture<?> evictFirst(Waiting waiting) {
    if (changes == null) {
      return Waiting.done();
    }
    evictedFirst =
        collect(
            step -> step.operation().isBeforeInvocation(),
            (step, item) -> step.changes(item, null));
    return handled(changes.evictFirst(evictedFirst, waiting));
  }

  private CompletableFuture<Boolean> holdIfRunning(Waiting waiting) {
    running = new ArrayList<>(items);
    running.removeIf(item -> item.isHit() && !isPut(item));
    if (running.isEmpty() && !items.isEmpty()) {
      return completedFuture(false);
    }
    running.forEach(Item::forgetValue);
    if (changes == null) {
      return completedFuture(true);
    }
    List<Change> expected = collect(CachedCall::isLate, (step, i) -> step.expected(i, NOT_YET));
    return handled(changes.expect(expected, waiting)).thenApply(ignored -> true);
  }

  private boolean isPut(Item item) {
    for (Step step : plan.steps()) {
      if (step.kind() == Kind.PUT && step.mayApply(item)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isLate(Step step) {
    return step.kind() != Kind.READ && !step.operation().isBeforeInvocation();
  }

  private List<Change> collect(Predicate<Step> chosen, BiFunction<Step, Item, List<Change>> of) {
    List<Change> all = new ArrayList<>();
    for (Step step : plan.steps()) {
      if (chosen.test(step)) {
        items.forEach(item -> all.addAll(of.apply(step, item)));
      }
    }
    return all;
  }

  /** A hold fails only under {@code on-outage=throw}, and the application may overrule that. */
  private CompletableFuture<?> handled(CompletableFuture<?> hold) {
    return hold.handle(
        (ignored, failure) -> {
          if (failure != null) {
            Step step = plan.firstChange();
            step.handle(Waiting.causeOf(failure), step.caches().get(0).cache, null);
          }
          return true;
        });
  }

  boolean needsResult() {
    return plan.method().needsResult();
  }

  /** The arguments to call the method with. */
  Object[] arguments(Object[] original) {
    return running.size() < items.size()
        ? plan.method().items.arguments(original, running)
        : original;
  }

  /** The method need not run, since the cache has all. */
  CompletableFuture<@Nullable Object> answer(Waiting waiting) {
    Object cached = plan.method().items.join(items, List.of());
    return changes == null
        ? completedFuture(cached)
        : store(waiting).<@Nullable Object>thenApply(ignored -> cached);
  }

  /**
   * The method has returned inside a transaction that began after this call did, and which has yet
   * to commit. So there is still time to hold the keys that depend on the result.
   */
  CompletableFuture<?> returnedInside(
      @Nullable JoinedTransaction inner, @Nullable Object result, Waiting waiting) {
    if (inner == null || inner == transaction) {
      return Waiting.done();
    }
    inner.whenUndone(this::discardValues);
    if (changes == null) {
      return Waiting.done();
    }
    distribute(result);
    List<Change> expected =
        collect(CachedCall::isLate, (step, item) -> step.expected(item, item.value()));
    running.forEach(Item::forgetValue);
    return handled(changes.expect(expected, waiting));
  }

  private void discardValues() {
    undone = true;
    if (changes != null) {
      changes.discardValues();
    }
  }

  private List<@Nullable Object> distribute(@Nullable Object result) {
    return plan.method().items.distribute(result, running, plan.target());
  }

  /** Stores and evicts, and gives what the caller gets. */
  CompletableFuture<@Nullable Object> succeeded(@Nullable Object result, Waiting waiting) {
    return Waiting.done()
        .thenApply(ignored -> distribute(result))
        .exceptionallyCompose(failure -> giveUp(failure, waiting))
        .thenCompose(
            surplus -> {
              Object whole =
                  plan.method().items != Items.WHOLE && plan.reads() && result != null
                      ? plan.method().items.join(items, surplus)
                      : result;
              return store(waiting).<@Nullable Object>thenApply(ignored -> whole);
            });
  }

  private CompletableFuture<?> store(Waiting waiting) {
    List<Change> made = new ArrayList<>(0);
    List<CompletableFuture<?>> waits = new ArrayList<>();
    try {

      for (Item item : items) {
        item.misses.forEach(miss -> waits.add(fill(miss, item, made, waiting)));
      }
      made.addAll(collect(CachedCall::isLate, (step, item) -> step.changes(item, item.value())));
    } catch (RuntimeException e) {
      return giveUp(e, waiting);
    }
    if (changes != null) {
      waits.add(handled(changes.succeeded(made, waiting)));
    }
    return CompletableFuture.allOf(waits.toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> fill(Miss miss, Item item, List<Change> made, Waiting waiting) {
    Step step = miss.step();
    Object value = item.value();
    Terms terms =
        item.isHit() || !item.hasValue() || undone || step.isVetoed(item, value)
            ? null
            : step.termsOf(item, value);
    if (terms == null || wasEvictedFirst(miss)) {
      miss.answer().abandon();
      if (terms != null) {
        made.addAll(step.put(miss.cache(), miss.key(), value, terms));
      }
      return Waiting.done();
    }
    return miss.answer()
        .store(value, terms, waiting)
        .handle(
            (ignored, failure) -> {
              if (failure != null) {
                step.errors()
                    .handleCachePutError(
                        Waiting.causeOf(failure), miss.cache().cache, miss.key(), value);
              }
              return true;
            });
  }

  /** A method that evicts its own entry to refresh it holds the key, so its load must be a put. */
  private boolean wasEvictedFirst(Miss miss) {
    return evictedFirst.stream()
        .anyMatch(
            change ->
                change.cache().equals(miss.cache().managed())
                    && (change instanceof Change.Clear
                        || (change instanceof Change.Evict evict
                            && evict.key().equals(miss.key()))));
  }

  /**
   * Ends in an expired value if {@code stale-if-error} allows one, and otherwise in the failure.
   */
  CompletableFuture<@Nullable Object> failed(Throwable thrown, Waiting waiting) {
    ThrowableWrapper failure =
        thrown instanceof ThrowableWrapper wrapped ? wrapped : new ThrowableWrapper(thrown);
    List<Miss> misses = plan.method().items == Items.WHOLE ? items.get(0).misses : List.of();
    return changes == null && misses.size() == 1
        ? misses.get(0).answer().fail(failure, waiting)
        : giveUp(failure, waiting);
  }

  private <T extends @Nullable Object> CompletableFuture<T> giveUp(
      Throwable failure, Waiting waiting) {
    abandonMisses();
    return (changes == null ? Waiting.done() : changes.failed(waiting))
        .handle((ignored, alsoFailed) -> true)
        .thenCompose(ignored -> CompletableFuture.<T>failedFuture(failure));
  }

  /** The subscriber has gone. This does nothing to a call that has ended. */
  void cancelled() {
    abandonMisses();
    if (changes != null) {
      changes.cancelled();
    }
  }

  private void abandonMisses() {
    items.forEach(item -> item.misses.forEach(miss -> miss.answer().abandon()));
  }
}
