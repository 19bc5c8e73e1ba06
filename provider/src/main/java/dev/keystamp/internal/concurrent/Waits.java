package dev.keystamp.internal.concurrent;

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
}
