package dev.keystamp.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The transport's threads, started on demand. A task is never dropped, since a caller may be
 * waiting for it: after {@link #close} it runs at once, and must notice that the transport is
 * closed.
 */
final class Background {
  private static final long EXIT_MILLIS = 1000;

  private final AtomicInteger started = new AtomicInteger();
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final Set<Delayed> delayed = ConcurrentHashMap.newKeySet();
  private final ExecutorService workers = Executors.newCachedThreadPool(this::newThread);
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(this::newThread);
  private final CountDownLatch closing = new CountDownLatch(1);

  boolean closed() {
    return closing.getCount() == 0;
  }

  /** Runs a task that may block. */
  void execute(Runnable task) {
    try {
      workers.execute(task);
    } catch (RejectedExecutionException e) {
      task.run();
    }
  }

  /** Runs a task that does not block, after a delay. */
  @SuppressWarnings("FutureReturnValueIgnored") // Tasks report through their tickets.
  void schedule(Runnable task, long nanos) {
    Delayed entry = new Delayed(task);
    delayed.add(entry);
    try {
      timer.schedule(entry, nanos, NANOSECONDS);
    } catch (RejectedExecutionException e) {
      entry.run();
    }
  }

  /** Pauses a background task, and tells whether the transport is still open. */
  boolean pause(long millis) {
    try {
      return !closing.await(millis, MILLISECONDS);
    } catch (InterruptedException e) {
      return !closed();
    }
  }

  /** Takes no more tasks and interrupts those that run. */
  void close() {
    closing.countDown();
    workers.shutdownNow();
    timer.shutdownNow();
    delayed.forEach(Delayed::run);
  }

  /** Waits briefly for the threads to end. Only a name look-up or user code can outlast this. */
  void awaitExit() {
    long deadline = System.nanoTime() + MILLISECONDS.toNanos(EXIT_MILLIS);
    for (Thread thread : threads) {
      if (!thread.equals(Thread.currentThread())) {
        Waits.until(
            deadline,
            nanos -> {
              NANOSECONDS.timedJoin(thread, nanos);
              return !thread.isAlive();
            });
      }
    }
  }

  private Thread newThread(Runnable task) {
    String name = "keystamp-transport-" + started.incrementAndGet();
    Thread thread = new Thread(null, task, name, 0, /* inheritThreadLocals= */ false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Background.class.getClassLoader());
    threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
    threads.add(thread);
    return thread;
  }

  private final class Delayed implements Runnable {
    private final Runnable task;

    Delayed(Runnable task) {
      this.task = task;
    }

    @Override
    public void run() {
      if (delayed.remove(this)) {
        task.run();
      }
    }
  }
}
