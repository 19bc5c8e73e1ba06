package dev.keystamp.contract;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Threads and waits, with bounds that a loaded machine does not reach. */
final class Threads {
  private static final long PATIENCE_SECONDS = 45;

  private Threads() {}

  static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "contract");
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  /** Waits for a result, and throws what the work threw. */
  static <T> T resultOf(Future<T> future) {
    try {
      return future.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    } catch (InterruptedException | TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }

  static <T> List<T> inParallel(int threads, IntFunction<T> work) {
    List<Future<T>> all =
        IntStream.range(0, threads).mapToObj(i -> inBackground(() -> work.apply(i))).toList();
    return all.stream().map(Threads::resultOf).toList();
  }

  static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
