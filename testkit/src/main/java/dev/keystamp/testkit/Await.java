package dev.keystamp.testkit;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Waits for other threads and processes, with a bound that is generous enough for a loaded machine.
 */
public final class Await {
  static final Duration PATIENCE = Duration.ofSeconds(45);
  private static final long POLL_MILLIS = 10;

  private Await() {}

  /** Polls until the condition holds. A Redis error counts as "not yet". */
  public static void until(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    JedisException lastError = null;
    while (System.nanoTime() - deadline < 0) {
      try {
        if (condition.getAsBoolean()) {
          return;
        }
        lastError = null;
      } catch (JedisException e) {
        lastError = e;
      }
      unchecked(
          () -> {
            Thread.sleep(POLL_MILLIS);
            return true;
          });
    }
    throw new IllegalStateException(
        "Waited " + PATIENCE.toSeconds() + " seconds in vain for " + what, lastError);
  }

  /** Runs a blocking call. An interrupt ends it with an unchecked exception and stays set. */
  static <T> T unchecked(Blocking<T> call) {
    try {
      return call.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting", e);
    }
  }

  /** A call that an interrupt can end. */
  interface Blocking<T> {
    T run() throws InterruptedException;
  }
}
