package dev.keystamp.internal.codec.value;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.fault.Limits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Writes or reads a value that is nested more deeply than a caller's stack can bear, on a thread
 * whose stack is sized for it. Constructors and hooks then still see complete objects, which they
 * would not if the deep parts were put off until later. The thread ends with its value, and so
 * gives the memory back.
 */
public final class DeepStack {
  private static final long BYTES_PER_LEVEL = 3 << 10;

  /** The other thread would wait for ever for a lock of the value's that the caller holds. */
  private static final int PATIENCE_SECONDS = 30;

  /** Bounds the stack that all such threads use together. */
  private static final Semaphore LEVELS = new Semaphore(2 * Limits.VALUE_DEPTH, true);

  private DeepStack() {}

  /** Returns the result of work that nests objects this deeply. */
  public static <T> T run(int depth, Supplier<T> work) {
    Supplier<T> bounded =
        () -> {
          LEVELS.acquireUninterruptibly(depth);
          try {
            return work.get();
          } finally {
            LEVELS.release(depth);
          }
        };
    try {
      return CompletableFuture.supplyAsync(bounded, task -> start(task, depth))
          .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
          .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw Fault.corrupt(
            "it is nested so deeply that another thread handles it, and that has not finished in "
                + PATIENCE_SECONDS
                + " s; does the caller hold the lock of a part of it?");
      }
      throw Fault.of(e.getCause() == null ? e : e.getCause());
    }
  }

  private static void start(Runnable task, int depth) {
    long bytes = (depth + Limits.CALLER_DEPTH) * BYTES_PER_LEVEL;
    Thread thread = new Thread(null, task, "keystamp-deep-value", bytes);
    thread.setDaemon(true);
    thread.start();
  }
}
