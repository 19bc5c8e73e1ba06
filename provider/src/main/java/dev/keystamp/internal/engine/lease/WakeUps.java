package dev.keystamp.internal.engine.lease;

import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.transport.Subscription;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Wakes callers that wait for another's lease. They also look again now and then, unwoken. */
public final class WakeUps {
  /** A lease that runs out, is evicted or is cleared away sends no message. */
  private static final Duration LOOK_AGAIN = Duration.ofMillis(200);

  private final Store store;
  private final Map<Partition, Subscription> subscriptions = new ConcurrentHashMap<>();

  /** The sets are only touched inside the map's compute methods. */
  private final Map<Bytes, Set<Semaphore>> waiting = new ConcurrentHashMap<>();

  public WakeUps(Store store) {
    this.store = store;
  }

  /** Begins one caller's wait. */
  public Wait begin(Duration limit) {
    return new Wait(System.nanoTime() + TimeUnit.NANOSECONDS.convert(limit));
  }

  private void wake(Bytes name) {
    waiting.computeIfPresent(
        name,
        (same, signals) -> {
          signals.forEach(Semaphore::release);
          return signals;
        });
  }

  public void close() {
    subscriptions.values().forEach(Subscription::close);
  }

  /** One caller's wait, for one key at a time. */
  public final class Wait implements AutoCloseable {
    private final long deadline;
    private @Nullable Semaphore signal;
    private @Nullable Bytes name;

    private Wait(long deadline) {
      this.deadline = deadline;
    }

    public long nanosLeft() {
      return deadline - System.nanoTime();
    }

    /** Whether the time is up or the caller has been interrupted. */
    public boolean over() {
      return nanosLeft() <= 0 || Thread.currentThread().isInterrupted();
    }

    /**
     * Returns when the key is worth asking for again. The first call for a key only starts to
     * listen, since the message may have come already.
     */
    public void pause(RedisKey redisKey) {
      Bytes wanted = new Bytes(redisKey.spelledName());
      Semaphore listening = signal;
      if (listening == null || !wanted.equals(name)) {
        listen(wanted);
        subscriptions
            .computeIfAbsent(
                redisKey.partition(),
                partition -> store.channels().wakeUps(partition, WakeUps.this::wake))
            .awaitActive(LOOK_AGAIN);
        return;
      }
      try {
        if (listening.tryAcquire(
            Math.min(nanosLeft(), LOOK_AGAIN.toNanos()), TimeUnit.NANOSECONDS)) {
          listening.drainPermits();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    private void listen(Bytes wanted) {
      close();
      Semaphore fresh = new Semaphore(0);
      signal = fresh;
      name = wanted;
      waiting.compute(
          wanted,
          (same, signals) -> {
            Set<Semaphore> all = signals == null ? new HashSet<>() : signals;
            all.add(fresh);
            return all;
          });
    }

    @Override
    public void close() {
      if (name != null) {
        waiting.computeIfPresent(
            name,
            (same, signals) -> {
              signals.remove(signal);
              return signals.isEmpty() ? null : signals;
            });
      }
    }
  }
}
