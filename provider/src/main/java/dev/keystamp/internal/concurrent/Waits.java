package dev.keystamp.internal.concurrent;

import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Timed waits that an interrupt does not cut short. */
public final class Waits {
  private Waits() {}

  /** A wait that tells whether what it waited for has happened. */
  @FunctionalInterface
  public interface Timed {
    boolean await(long nanos) throws InterruptedException;
  }

  /**
   * Repeats the wait until it succeeds or {@link System#nanoTime} passes the deadline, and keeps
   * the interrupt flag.
   */
  public static boolean until(long deadline, Timed wait) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          long left = deadline - System.nanoTime();
          boolean happened = wait.await(Math.max(left, 0));
          if (happened || left <= 0) {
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

  /** Waits for a future, and tells whether it has completed, in whatever way. */
  public static boolean isDoneWithin(Future<?> future, long nanos) throws InterruptedException {
    try {
      future.get(nanos, TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException | TimeoutException | CancellationException e) {
      return future.isDone();
    }
  }
}
