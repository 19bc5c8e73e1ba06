package dev.keystamp.internal.engine.load;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cache's loads that no caller waits for. Closing gives them a while, then interrupts them. */
final class BackgroundLoads {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundLoads.class);
  private static final int MAX_TASKS = 10_000;
  private static final Duration PARTING = Duration.ofSeconds(5);

  private final Executor executor;
  private final Set<FutureTask<?>> tasks = ConcurrentHashMap.newKeySet();

  /** The task that this thread runs, which must not wait for itself if it closes the cache. */
  private final Set<Thread> running = ConcurrentHashMap.newKeySet();

  BackgroundLoads(Executor executor) {
    this.executor = executor;
  }

  /** Starts the work, unless too much is waiting already. */
  boolean start(Runnable work) {
    if (tasks.size() >= MAX_TASKS) {
      return false;
    }
    FutureTask<?> task = new FutureTask<>(work, true);
    tasks.add(task);
    executor.execute(
        () -> {
          running.add(Thread.currentThread());
          task.run();
          running.remove(Thread.currentThread());
          tasks.remove(task);
        });
    return true;
  }

  void close() {
    if (running.contains(Thread.currentThread())) {
      return;
    }
    long deadline = System.nanoTime() + PARTING.toNanos();
    for (FutureTask<?> task : tasks) {
      try {
        task.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        task.cancel(true);
      } catch (TimeoutException e) {
        task.cancel(true);
      } catch (ExecutionException e) {
        LOG.warn("A background load failed", e.getCause());
      }
    }
  }
}
