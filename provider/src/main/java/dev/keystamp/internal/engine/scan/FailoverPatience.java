package dev.keystamp.internal.engine.scan;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Lets a walk that has begun wait out a failover or a restart. */
public record FailoverPatience(Duration limit, MonotonicClock clock) {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** Repeats a step while Redis is away. After the limit or an interrupt, it throws the failure. */
  <T> T persist(Supplier<T> step) {
    long deadline = clock.nanos() + limit.toNanos();
    while (true) {
      try {
        return step.get();
      } catch (RedisUnavailableException e) {
        if (clock.nanos() - deadline >= 0 || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }
}
