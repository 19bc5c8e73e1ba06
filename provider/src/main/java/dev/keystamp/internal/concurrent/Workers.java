package dev.keystamp.internal.concurrent;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A manager's threads. All are daemons, start on demand and end when idle. Users' code runs in
 * pools of its own, so it cannot hold up the renewal of a lease.
 */
public final class Workers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
  private static final long IDLE_SECONDS = 30;

  private final ClassLoader loader;
  private final ScheduledThreadPoolExecutor timer;
  private final ExecutorService chores;
  private final ExecutorService scans;
  private final ExecutorService loads;
  private final ExecutorService events;

  /** The threads get this context class loader. */
  public Workers(ClassLoader loader) {
    this.loader = loader;
    timer =
        new ScheduledThreadPoolExecutor(
            1, threads("timer"), new ThreadPoolExecutor.DiscardPolicy());
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    timer.allowCoreThreadTimeOut(true);
    chores = pool("chores", 4);
    scans = pool("scans", 2);
    loads = pool("loads", 16);
    events = pool("events", 64);
  }

  /** Makes daemon threads for one purpose. */
  public ThreadFactory threads(String purpose) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      String name = "keystamp-" + purpose + "-" + count.incrementAndGet();
      Thread thread = new Thread(null, task, name, 0, false);
      thread.setDaemon(true);
      thread.setContextClassLoader(loader);
      return thread;
    };
  }

  /** A pool that adds a thread only when all that it has are busy, and queues once it is full. */
  private ExecutorService pool(String purpose, int size) {
    HandOff queue = new HandOff();
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            1, size, IDLE_SECONDS, TimeUnit.SECONDS, queue, threads(purpose), queue::keep);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Accepts a task from its pool only if a thread is waiting for one, or the pool is full. */
  private static final class HandOff extends LinkedTransferQueue<Runnable> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean offer(Runnable task) {
      return tryTransfer(task);
    }

    void keep(Runnable task, ThreadPoolExecutor full) {
      if (!full.isShutdown()) {
        super.offer(task);
        // All its threads may have ended since it was found full.
        full.prestartCoreThread();
      }
    }
  }

  /** For loaders that no caller waits for. */
  public Executor loads() {
    return loads;
  }

  /** For listeners that no caller waits for. */
  public Executor events() {
    return events;
  }

  /** Runs a walk over the keyspace. */
  public void scan(Runnable walk) {
    scans.execute(() -> logged(walk));
  }

  /** Runs a short task that may call Redis, once. */
  public Future<?> after(Duration delay, Runnable chore) {
    return timer.schedule(
        () -> chores.execute(() -> logged(chore)), delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Runs a short task that may call Redis, again and again but never twice at once. */
  Future<?> every(Duration period, Runnable chore) {
    AtomicBoolean running = new AtomicBoolean();
    Runnable once =
        () -> {
          try {
            logged(chore);
          } finally {
            running.set(false);
          }
        };
    Runnable start =
        () -> {
          if (running.compareAndSet(false, true)) {
            chores.execute(once);
          }
        };
    long millis = Math.max(1, period.toMillis());
    return timer.scheduleWithFixedDelay(start, millis, millis, TimeUnit.MILLISECONDS);
  }

  private static void logged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException e) {
      LOG.warn("A background task failed", e);
    }
  }

  @Override
  public void close() {
    List<ExecutorService> all = List.of(timer, chores, scans, loads, events);
    all.forEach(ExecutorService::shutdownNow);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    try {
      for (ExecutorService pool : all) {
        pool.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
