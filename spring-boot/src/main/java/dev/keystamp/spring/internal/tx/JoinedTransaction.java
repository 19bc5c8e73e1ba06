package dev.keystamp.spring.internal.tx;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_UNCOMMITTED;

import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.Transaction.Outcome;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;

/** One of Spring's transactions, bound to a thread or reactive. Any thread may use it. */
public final class JoinedTransaction {
  private enum Phase {
    RUNNING,
    /** The last callbacks before the commit may still note changes, which are held together. */
    ABOUT_TO_COMMIT,
    /** No callback comes before the commit any more, though a flush may still change a cache. */
    COMMITTING,
    ENDED
  }

  private final CacheTransaction caches;
  private final boolean readOnly;
  private final Set<MethodChanges> runningMethods = ConcurrentHashMap.newKeySet();
  private final Queue<Runnable> undoListeners = new ConcurrentLinkedQueue<>();
  private final Queue<Change> evictionsIfUndone = new ConcurrentLinkedQueue<>();

  /** Keeps a change from being noted between the test of the phase and the completion. */
  private final ReentrantLock noting = new ReentrantLock();

  private volatile Phase phase = Phase.RUNNING;

  /**
   * A transaction that reads uncommitted rows can see one that is then rolled back, which changes
   * no key. So it is given a start that no journal reaches back to, and stores nothing it loads.
   */
  JoinedTransaction(OptionalLong startNanos, boolean readOnly, @Nullable Integer isolation) {
    boolean readsDirty = isolation != null && isolation == ISOLATION_READ_UNCOMMITTED;
    this.caches =
        new CacheTransaction(
            readsDirty ? OptionalLong.of(System.nanoTime() - DAYS.toNanos(365)) : startNanos,
            !readOnly);
    this.readOnly = readOnly;
  }

  CacheView<Object, Object> view(ManagedCache cache) {
    return phase == Phase.ENDED ? cache.access() : caches.view(cache);
  }

  /** Makes changes at the commit. If that is past, as for a future that ends late, they evict. */
  public CompletableFuture<?> change(List<Change> changes, Waiting waiting) {
    Phase reached;
    noting.lock();
    try {
      reached = phase;
      if (reached != Phase.ENDED) {
        caches.note(changes);
      }
    } finally {
      noting.unlock();
    }
    return switch (reached) {
      case RUNNING, ABOUT_TO_COMMIT -> Waiting.done();
      case COMMITTING -> caches.prepare(waiting);
      case ENDED -> evictNow(changes, waiting);
    };
  }

  static CompletableFuture<?> evictNow(List<Change> changes, Waiting waiting) {
    return CacheTransaction.fromNow().note(changes).complete(Outcome.UNKNOWN, waiting);
  }

  /** For an entry that could not wait for the commit. */
  public void evictIfUndone(Change eviction) {
    evictionsIfUndone.add(eviction);
  }

  /** Calls back if the transaction may have written something that it then does not commit. */
  public void whenUndone(Runnable listener) {
    if (!readOnly) {
      undoListeners.add(listener);
    }
  }

  void enter(MethodChanges method) {
    runningMethods.add(method);
  }

  void leave(MethodChanges method) {
    runningMethods.remove(method);
  }

  CompletableFuture<?> suspend(Waiting waiting) {
    return CompletableFuture.allOf(
        runningMethods.stream()
            .map(method -> method.mayCommitElsewhere(waiting))
            .toArray(CompletableFuture<?>[]::new));
  }

  void rolledBackToSavepoint() {
    caches.rolledBackToSavepoint();
    caches.note(List.copyOf(evictionsIfUndone));
    runningMethods.forEach(MethodChanges::discardValues);
  }

  CompletableFuture<?> beforeCommit(Waiting waiting) {
    phase = Phase.ABOUT_TO_COMMIT;
    return caches.prepare(waiting);
  }

  /** Spring also calls this before a rollback. */
  CompletableFuture<?> beforeCompletion(Waiting waiting) {
    if (phase != Phase.ABOUT_TO_COMMIT) {
      return Waiting.done();
    }
    phase = Phase.COMMITTING;
    return caches.prepare(waiting);
  }

  /** Both of Spring's kinds of synchronization give the status in the same numbers. */
  CompletableFuture<?> afterCompletion(int status, Waiting waiting) {
    noting.lock();
    try {
      phase = Phase.ENDED;
    } finally {
      noting.unlock();
    }
    if (status == TransactionSynchronization.STATUS_COMMITTED) {
      return caches.complete(Outcome.COMMITTED, waiting);
    }
    undoListeners.forEach(Runnable::run);
    boolean rolledBack = status == TransactionSynchronization.STATUS_ROLLED_BACK;
    return CompletableFuture.allOf(
        caches.complete(rolledBack ? Outcome.ROLLED_BACK : Outcome.UNKNOWN, waiting),
        evictNow(List.copyOf(evictionsIfUndone), waiting));
  }
}
