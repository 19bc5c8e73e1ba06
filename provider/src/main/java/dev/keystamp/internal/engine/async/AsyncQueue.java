package dev.keystamp.internal.engine.async;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.async.AsyncThreads.Lane;
import dev.keystamp.internal.engine.async.CallOrder.Access;
import dev.keystamp.internal.store.layout.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * One cache's unfinished asynchronous calls. Each accepted call's stage completes, on a thread that
 * holds no lock: with the call's result, or with a failure if it cannot start in time or the cache
 * closes. Nothing blocks under this object's monitor.
 */
final class AsyncQueue {
  private static final Duration PARTING = Duration.ofSeconds(2);
  private static final Duration DEADLINE_CHECKS = Duration.ofMillis(250);
  private static final int CAPACITY = 65_536;
  private static final int LOADS_AT_ONCE = 128;
  private static final int HOOKS_AT_ONCE = 64;

  /** What a call may have to wait for. Each kind has its own threads and its own bound. */
  enum Kind {
    /** Only Redis. */
    PLAIN("calls"),
    /** A loader. */
    LOAD("loads"),
    /** A writer, processor or listener. */
    HOOKED("writes");

    private final String plural;

    Kind(String plural) {
      this.plural = plural;
    }
  }

  private record Share(Lane lane, Set<Job> jobs) {}

  private final String cache;
  private final Duration patience;
  private final Lane endings;
  private final PeriodicTask deadlines;
  private final CallOrder order = new CallOrder();
  private final Map<Kind, Share> shares = new EnumMap<>(Kind.class);
  private boolean closed;

  /** A call that cannot start within {@code patience} fails. */
  AsyncQueue(String cache, Duration patience, AsyncThreads threads, Scheduler scheduler) {
    this.cache = cache;
    this.patience = patience;
    this.endings = threads.endings;
    this.deadlines =
        scheduler.every(
            DEADLINE_CHECKS, dev.keystamp.internal.concurrent.Lane.TIMER, this::abandonOverdue);
    shares.put(Kind.PLAIN, new Share(threads.plain, new LinkedHashSet<>()));
    shares.put(Kind.LOAD, new Share(threads.lane(LOADS_AT_ONCE), new LinkedHashSet<>()));
    shares.put(Kind.HOOKED, new Share(threads.lane(HOOKS_AT_ONCE), new LinkedHashSet<>()));
  }

  /**
   * Accepts a call, or throws.
   *
   * @param work returns what completes the stage; if it throws, the stage fails
   */
  synchronized void add(
      Kind kind,
      Access access,
      Set<Bytes> keys,
      CompletableFuture<?> stage,
      Supplier<Runnable> work) {
    Share share = requireNonNull(shares.get(kind));
    if (closed) {
      throw new IllegalStateException("Cache '" + cache + "' is closed");
    }
    if (share.jobs.size() >= CAPACITY) {
      throw new CacheException(
          "Cache '%s' has %d unfinished asynchronous %s, which is the limit. This call changed nothing."
              .formatted(cache, CAPACITY, kind.plural));
    }
    Job job = new Job(share, stage, work);
    share.jobs.add(job);
    job.turn = order.add(access, keys, () -> share.lane.submit(job));
    deadlines.start();
  }

  private synchronized void abandonOverdue() {
    long now = System.nanoTime();
    for (Share share : shares.values()) {
      for (Job job : share.jobs) {
        if (now - job.accepted < patience.toNanos()) {
          break;
        }
        if (job.thread == null && !job.abandoned) {
          job.abandon(
              new CacheException(
                  "An asynchronous call of cache '%s' waited %d ms (lease.wait) behind others. It changed nothing."
                      .formatted(cache, patience.toMillis())));
        }
      }
    }
  }

  /** Refuses new calls, gives the accepted ones a while, then fails and interrupts the rest. */
  void close() {
    List<Job> left = stopAccepting();
    deadlines.close();
    awaitStages(left);
    abandonAtClose(left);
    awaitStages(left);
  }

  /** Leaves out the call that is itself closing the cache. */
  private synchronized List<Job> stopAccepting() {
    closed = true;
    List<Job> left = new ArrayList<>();
    shares.values().forEach(share -> left.addAll(share.jobs));
    left.removeIf(job -> job.thread == Thread.currentThread());
    return left;
  }

  /** Polls, since a thread that waits on a future may be made to run its callbacks. */
  private static void awaitStages(List<Job> jobs) {
    boolean interrupted = false;
    long deadline = System.nanoTime() + PARTING.toNanos();
    for (Job job : jobs) {
      while (!job.settled() && System.nanoTime() - deadline < 0) {
        interrupted |= Thread.interrupted();
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void abandonAtClose(List<Job> jobs) {
    for (Job job : jobs) {
      if (job.share.jobs.contains(job) && !job.abandoned) {
        String when = job.thread == null ? "before this call began" : "while this call ran";
        job.abandon(new IllegalStateException("Cache '" + cache + "' was closed " + when));
      }
    }
  }

  private final class Job implements AsyncThreads.Task {
    private final Share share;
    private final CompletableFuture<?> stage;
    private final Supplier<Runnable> work;
    private final long accepted = System.nanoTime();
    private CallOrder.@Nullable Turn turn;
    private @Nullable Thread thread;

    /** It keeps its place in the order, so that the calls around it keep theirs. */
    private volatile boolean abandoned;

    private volatile boolean finished;

    Job(Share share, CompletableFuture<?> stage, Supplier<Runnable> work) {
      this.share = share;
      this.stage = stage;
      this.work = work;
    }

    /** A stage that its caller has cancelled is done while the call is still to run. */
    boolean settled() {
      return stage.isDone() && (finished || abandoned);
    }

    @Override
    public Runnable run() {
      try {
        Runnable completion = begin() ? work.get() : () -> {};
        return abandoned ? () -> {} : completion;
      } catch (Throwable e) {
        Throwable cause =
            e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
        return abandoned ? () -> {} : () -> stage.completeExceptionally(cause);
      } finally {
        finish();
      }
    }

    private boolean begin() {
      synchronized (AsyncQueue.this) {
        thread = Thread.currentThread();
        return !abandoned;
      }
    }

    private void finish() {
      synchronized (AsyncQueue.this) {
        finished = true;
        share.jobs.remove(this);
        order.end(requireNonNull(turn));
      }
      // No interrupt can come any more, and one that came was not meant for the callbacks.
      Thread.interrupted();
    }

    void abandon(RuntimeException reason) {
      abandoned = true;
      endings.submit(() -> () -> stage.completeExceptionally(reason));
      if (thread != null) {
        thread.interrupt();
      }
    }
  }
}
