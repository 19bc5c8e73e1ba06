package dev.keystamp.internal.engine.lease;

import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.transport.Subscription;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Wakes callers that wait for another's lease. They also look again now and then, unwoken. */
public final class WakeUps {
  /** A lease that runs out, is evicted or is cleared away sends no message. */
  private static final Duration LOOK_AGAIN = Duration.ofMillis(200);

  private final Store store;
  private final Scheduler scheduler;
  private final Map<Partition, Subscription> subscriptions = new ConcurrentHashMap<>();

  /** The sets change only inside the map's compute methods. */
  private final Map<Bytes, Set<LeaseWait>> waiting = new ConcurrentHashMap<>();

  public WakeUps(Store store, Scheduler scheduler) {
    this.scheduler = scheduler;
    this.store = store;
  }

  /** Begins one caller's wait. */
  public LeaseWait begin(Duration limit) {
    return new LeaseWait(Deadline.after(limit));
  }

  /** Has this JVM's waiters for a key look again. */
  public void wake(RedisKey redisKey) {
    if (!waiting.isEmpty()) {
      wake(new Bytes(redisKey.spelledName()));
    }
  }

  private void wake(Bytes name) {
    waiting.getOrDefault(name, Set.of()).forEach(wait -> wait.woken.complete(null));
  }

  public void close() {
    subscriptions.values().forEach(Subscription::close);
  }

  /** One caller's wait, for one key at a time. */
  public final class LeaseWait implements AutoCloseable {
    private final Deadline deadline;
    private volatile CompletableFuture<@Nullable Void> woken = new CompletableFuture<>();
    private @Nullable Bytes name;

    private LeaseWait(Deadline deadline) {
      this.deadline = deadline;
    }

    /** Whether the time is up or the caller has been interrupted. */
    public boolean over() {
      return deadline.nanosLeft() == 0 || Thread.currentThread().isInterrupted();
    }

    /** Returns when the key is worth asking for again. */
    public void pause(RedisKey redisKey) {
      pause(next(redisKey));
    }

    /** Returns when the future has completed, or this wait is over. */
    public void pause(Future<?> until) {
      deadline.awaitInterruptibly(Deadline.completionOf(until));
    }

    /**
     * Completes when the key is worth asking for again, on a thread that must not be blocked. The
     * first call for a key only starts to listen, since the message may have come already.
     */
    public CompletableFuture<?> next(RedisKey redisKey) {
      Bytes wanted = new Bytes(redisKey.spelledName());
      if (!wanted.equals(name)) {
        listen(wanted);
        subscriptions
            .computeIfAbsent(
                redisKey.partition(),
                partition -> store.channels().wakeUps(partition, WakeUps.this::wake))
            .awaitActive(LOOK_AGAIN);
        return CompletableFuture.completedFuture(null);
      }
      return within(woken, LOOK_AGAIN).thenRun(() -> woken = new CompletableFuture<>());
    }

    /** Completes with the future, or when this wait is over. */
    public CompletableFuture<?> orOver(CompletableFuture<?> future) {
      return within(future, Duration.ofNanos(deadline.nanosLeft()));
    }

    private CompletableFuture<?> within(CompletableFuture<?> future, Duration most) {
      CompletableFuture<@Nullable Void> either = new CompletableFuture<>();
      Duration delay = Duration.ofNanos(Math.min(most.toNanos(), deadline.nanosLeft()));
      Scheduler.Scheduled timer = scheduler.after(delay, Lane.TIMER, () -> either.complete(null));
      CompletableFuture<?> unused =
          future.thenRun(
              () -> {
                timer.cancel();
                either.complete(null);
              });
      return either;
    }

    private void listen(Bytes wanted) {
      close();
      name = wanted;
      waiting.compute(
          wanted,
          (same, waits) -> {
            Set<LeaseWait> all = waits == null ? ConcurrentHashMap.newKeySet() : waits;
            all.add(this);
            return all;
          });
    }

    @Override
    public void close() {
      if (name != null) {
        waiting.computeIfPresent(
            name,
            (same, waits) -> {
              waits.remove(this);
              return waits.isEmpty() ? null : waits;
            });
      }
    }
  }
}
