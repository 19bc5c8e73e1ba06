package dev.keystamp.internal.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The moment at which a blocked thread gives up. Threads block in real time, so this is the one
 * thing that does not follow a scheduler's clock.
 */
public final class Deadline {
  private final long at;

  /** A wait that tells whether what it waited for has happened. */
  @FunctionalInterface
  public interface TimedWait {
    boolean await(long time, TimeUnit unit) throws InterruptedException;
  }

  private Deadline(long at) {
    this.at = at;
  }

  public static Deadline after(Duration time) {
    return new Deadline(System.nanoTime() + NANOSECONDS.convert(time));
  }

  /** Never negative. */
  public long nanosLeft() {
    return Math.max(0, at - System.nanoTime());
  }

  /**
   * Repeats a wait until it succeeds or time is up. An interrupt does not end that, and stays set.
   */
  public boolean await(TimedWait wait) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          long left = nanosLeft();
          boolean happened = wait.await(left, NANOSECONDS);
          if (happened || left == 0) {
            return happened;
          }
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Waits once. An interrupt ends that, and stays set. */
  public boolean awaitInterruptibly(TimedWait wait) {
    try {
      return wait.await(nanosLeft(), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** The wait for a future to complete, in whatever way. */
  public static TimedWait completionOf(Future<?> future) {
    return (time, unit) -> {
      try {
        future.get(time, unit);
        return true;
      } catch (ExecutionException | TimeoutException | CancellationException e) {
        return future.isDone();
      }
    };
  }

  public static TimedWait endOf(Thread thread) {
    return (time, unit) -> {
      unit.timedJoin(thread, time);
      return !thread.isAlive();
    };
  }
}
