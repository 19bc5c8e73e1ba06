package dev.keystamp.internal.concurrent;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The scheduler of a running manager. Its threads are daemons, start on demand and end when idle.
 */
public final class ThreadScheduler implements Scheduler, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadScheduler.class);
  private static final long IDLE_SECONDS = 30;
  private static final Duration EXIT = Duration.ofMillis(250);

  private final ClassLoader loader;
  private final ScheduledThreadPoolExecutor timer;
  private final ThreadPoolExecutor pool;
  private final Map<Lane, LaneThreads> shares = new EnumMap<>(Lane.class);
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  /** The threads get this context class loader, and nothing else of the thread that starts them. */
  public ThreadScheduler(ClassLoader loader) {
    this.loader = loader;
    timer =
        new ScheduledThreadPoolExecutor(
            1, threadsNamed("timer"), new ThreadPoolExecutor.DiscardPolicy());
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(IDLE_SECONDS, SECONDS);
    timer.allowCoreThreadTimeOut(true);
    pool =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            SECONDS,
            new SynchronousQueue<>(),
            threadsNamed("worker"));
    for (Lane lane : Lane.values()) {
      shares.put(lane, new LaneThreads(lane.width));
    }
  }

  private ThreadFactory threadsNamed(String purpose) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      String name = "keystamp-" + purpose + "-" + count.incrementAndGet();
      Thread thread = new Thread(null, task, name, 0, /* inheritThreadLocals= */ false);
      thread.setDaemon(true);
      thread.setContextClassLoader(loader);
      threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
      threads.add(thread);
      return thread;
    };
  }

  @Override
  public MonotonicClock clock() {
    return MonotonicClock.SYSTEM;
  }

  @Override
  public void execute(Lane lane, Runnable task) {
    switch (lane) {
      case TIMER -> timer.execute(() -> runLogged(task));
      case CALLS -> pool.execute(() -> runLogged(task));
      default -> {
        if (!closed || lane == Lane.CONNECTIONS) {
          requireNonNull(shares.get(lane)).submit(task);
        }
      }
    }
  }

  @Override
  public Scheduled after(Duration delay, Lane lane, Runnable task) {
    Runnable due = lane == Lane.TIMER ? () -> runLogged(task) : () -> execute(lane, task);
    Future<?> waiting = timer.schedule(due, NANOSECONDS.convert(delay), NANOSECONDS);
    return () -> waiting.cancel(false);
  }

  private static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      LOG.warn("A background task failed", e);
    }
  }

  /**
   * Drops the tasks that wait, interrupts those that run, and gives their threads a moment to end.
   * {@link Lane#CONNECTIONS} and {@link Lane#CALLS} go on taking tasks, since a caller may be
   * waiting for one; the other lanes ignore them.
   */
  @Override
  public void close() {
    closed = true;
    timer.shutdownNow();
    shares.values().forEach(LaneThreads::abandon);
    pool.setKeepAliveTime(1, NANOSECONDS);
    Deadline deadline = Deadline.after(EXIT);
    for (Thread thread : threads) {
      if (!thread.equals(Thread.currentThread())) {
        deadline.await(Deadline.endOf(thread));
      }
    }
  }

  /** One lane's part of the pool. */
  private final class LaneThreads {
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private final Set<Thread> running = new HashSet<>();
    private int free;

    LaneThreads(int width) {
      free = width;
    }

    void submit(Runnable task) {
      if (takePlaceOrQueue(task)) {
        pool.execute(() -> work(task));
      }
    }

    private synchronized boolean takePlaceOrQueue(Runnable task) {
      if (free == 0) {
        waiting.add(task);
        return false;
      }
      free--;
      return true;
    }

    private void work(Runnable first) {
      synchronized (this) {
        running.add(Thread.currentThread());
      }
      if (closed) {
        Thread.currentThread().interrupt();
      }
      for (Runnable task = first; task != null; task = nextOrLeave()) {
        runLogged(task);
      }
    }

    private synchronized @Nullable Runnable nextOrLeave() {
      // An interrupt that the last task left behind was not meant for the next.
      Thread.interrupted();
      Runnable next = closed ? null : waiting.poll();
      if (next == null) {
        free++;
        running.remove(Thread.currentThread());
      }
      return next;
    }

    synchronized void abandon() {
      waiting.clear();
      for (Thread thread : running) {
        if (!thread.equals(Thread.currentThread())) {
          thread.interrupt();
        }
      }
    }
  }
}
