package dev.keystamp.spring.internal.tx;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.spi.Transaction.Outcome;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The puts and evictions of one call of an annotated method, from before it runs to its end. */
public final class MethodChanges {
  /** How long a statement that a cancelled call has sent is taken to go on in the database. */
  private static final long CANCELLED_SECONDS = 5;

  private final @Nullable JoinedTransaction around;
  private final CacheTransaction own = CacheTransaction.fromNow();
  private final Queue<Change> expected = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean ended = new AtomicBoolean();

  /** Whether the method can commit without the transaction around it, if there is one. */
  private volatile boolean commitsAlone;

  private volatile boolean valuesDiscarded;

  /** Call this before the method runs. */
  public MethodChanges(@Nullable JoinedTransaction around) {
    this.around = around;
    this.commitsAlone = around == null;
    if (around != null) {
      around.enter(this);
    }
  }

  /** Evicts before the method runs. Those who load meanwhile must not outlast its commit. */
  public CompletableFuture<?> evictFirst(List<Change> evictions, Waiting waiting) {
    if (around == null || evictions.isEmpty()) {
      return expect(evictions, waiting);
    }
    expected.addAll(evictions);
    return CompletableFuture.allOf(
        JoinedTransaction.evictNow(evictions, waiting), around.change(evictions, waiting));
  }

  /** Names entries that the method is about to outdate. It may be called again with more. */
  public CompletableFuture<?> expect(List<Change> changes, Waiting waiting) {
    List<Change> evictions = evictionsOf(changes);
    expected.addAll(evictions);
    return commitsAlone && !evictions.isEmpty()
        ? own.note(evictions).prepare(waiting)
        : Waiting.done();
  }

  /** What has been expected so far, as evictions. */
  public List<Change> expected() {
    return List.copyOf(expected);
  }

  /**
   * The transaction around the method is being suspended, or the method goes on in another thread.
   * Without a hold from now on:
   *
   * <ol>
   *   <li>the method commits its row in another transaction;
   *   <li>others read the old entry until the outer one commits;
   *   <li>or for good, if that rolls back and so drops the eviction.
   * </ol>
   */
  public CompletableFuture<?> mayCommitElsewhere(Waiting waiting) {
    commitsAlone = true;
    discardValues();
    // Spring cannot recover from a failure half-way through a suspension. The outer commit fails.
    return own.note(expected()).prepare(waiting).exceptionally(failure -> null);
  }

  /** Turns the method's puts into evictions, since the database may not have what it returns. */
  public void discardValues() {
    valuesDiscarded = true;
  }

  /** The method has returned, and these are its changes. */
  public CompletableFuture<?> succeeded(List<Change> changes, Waiting waiting) {
    return end(valuesDiscarded ? evictionsOf(changes) : changes, waiting);
  }

  /** The method has thrown, but may have committed first, or its transaction may still. */
  public CompletableFuture<?> failed(Waiting waiting) {
    return end(expected(), waiting);
  }

  /** Nobody will hear how the method ends. */
  public void cancelled() {
    Change any = expected.peek();
    if (around != null || any == null) {
      var unused = failed(Waiting.NON_BLOCKING);
    } else {
      CompletableFuture.delayedExecutor(
              CANCELLED_SECONDS, SECONDS, any.cache().manager().executor())
          .execute(() -> Waiting.join(failed(Waiting.BLOCKING)));
    }
  }

  private CompletableFuture<?> end(List<Change> changes, Waiting waiting) {
    if (!ended.compareAndSet(false, true)) {
      return Waiting.done();
    }
    CompletableFuture<?> alone =
        commitsAlone ? own.note(changes).complete(Outcome.COMMITTED, waiting) : Waiting.done();
    if (around == null) {
      return alone;
    }
    CompletableFuture<?> joined = around.change(changes, waiting);
    around.leave(this);
    return CompletableFuture.allOf(alone, joined);
  }

  private static List<Change> evictionsOf(List<Change> changes) {
    return changes.stream().map(Change::asEviction).toList();
  }
}
