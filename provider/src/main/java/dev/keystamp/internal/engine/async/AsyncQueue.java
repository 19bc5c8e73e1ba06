package dev.keystamp.internal.engine.async;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.async.Job.JobKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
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
  private static final int WRITES_AT_ONCE = 64;

  /** The calls of one kind, and the lane for those that need a thread of their own. */
  private record JobsOfAKind(AsyncThreads.CallLane lane, Set<Job<?>> jobs) {}

  private final String cache;
  private final Duration patience;
  private final AsyncThreads threads;
  private final MonotonicClock clock;
  private final PeriodicTask deadlines;
  private final CallOrder order = new CallOrder();
  private final Map<JobKind, JobsOfAKind> shares = new EnumMap<>(JobKind.class);
  private boolean closed;

  /** A call that cannot start within {@code patience} fails. */
  AsyncQueue(String cache, Duration patience, AsyncThreads threads, Scheduler scheduler) {
    this.cache = cache;
    this.patience = patience;
    this.threads = threads;
    this.clock = scheduler.clock();
    this.deadlines = scheduler.every(DEADLINE_CHECKS, Lane.TIMER, this::abandonOverdue);
    shares.put(JobKind.READ, new JobsOfAKind(threads.reads, new LinkedHashSet<>()));
    shares.put(JobKind.WRITE, new JobsOfAKind(threads.lane(WRITES_AT_ONCE), new LinkedHashSet<>()));
    shares.put(JobKind.LOAD, new JobsOfAKind(threads.lane(LOADS_AT_ONCE), new LinkedHashSet<>()));
    shares.put(
        JobKind.HOOKED, new JobsOfAKind(threads.lane(WRITES_AT_ONCE), new LinkedHashSet<>()));
  }

  private JobsOfAKind shareOf(Job<?> job) {
    return requireNonNull(shares.get(job.kind));
  }

  private ByteBudget budgetOf(Job<?> job) {
    return job.bringsValues ? threads.values : threads.keys;
  }

  /**
   * Accepts a call, or throws.
   *
   * @param start sees to it, without blocking, that the job gets {@link #run}
   */
  synchronized void add(Job<?> job, Runnable start) {
    Set<Job<?>> jobs = shareOf(job).jobs;
    if (closed) {
      throw new IllegalStateException("Cache '" + cache + "' is closed");
    }
    if (jobs.size() >= CAPACITY) {
      throw new CacheException(
          "Cache '%s' has %d unfinished asynchronous %s, which is the limit. This call changed nothing."
              .formatted(cache, CAPACITY, job.kind.plural));
    }
    if (!budgetOf(job).take(job.bytes)) {
      throw new CacheException(
          "With this call of cache '%s', unfinished asynchronous calls would hold more than %d bytes (async.max-bytes). It changed nothing."
              .formatted(cache, budgetOf(job).limit));
    }
    job.acceptedAt = clock.nanos();
    jobs.add(job);
    job.turn = order.add(job.access, job.keys, start);
    deadlines.start();
  }

  /** Accepts a call that has a thread of its own, or throws. */
  void addAlone(Job<?> job, Runnable work) {
    add(job, () -> startAlone(job, work));
  }

  private void startAlone(Job<?> job, Runnable work) {
    shareOf(job).lane.submit(() -> run(List.of(job), same -> same, live -> work.run()));
  }

  /**
   * Does the work of those calls that have not been abandoned, and returns the jobs that are over.
   * If the work throws, they all fail.
   */
  <C> List<Job<?>> run(List<C> calls, Function<C, Job<?>> jobOf, Consumer<List<C>> work) {
    List<C> live = begin(calls, jobOf);
    try {
      if (!live.isEmpty()) {
        work.accept(live);
      }
    } catch (Throwable e) {
      live.forEach(call -> jobOf.apply(call).fail(e));
    }
    List<Job<?>> over = finish(calls, jobOf);
    // No interrupt can come any more, and one that came was not meant for the callbacks.
    Thread.interrupted();
    return over;
  }

  private synchronized <C> List<C> begin(List<C> calls, Function<C, Job<?>> jobOf) {
    List<C> live = new ArrayList<>(calls.size());
    for (C call : calls) {
      Job<?> job = jobOf.apply(call);
      if (!job.abandoned) {
        job.thread = Thread.currentThread();
        live.add(call);
      }
    }
    return live;
  }

  private synchronized <C> List<Job<?>> finish(List<C> calls, Function<C, Job<?>> jobOf) {
    List<Job<?>> over = new ArrayList<>(calls.size());
    for (C call : calls) {
      Job<?> job = jobOf.apply(call);
      job.thread = null;
      if (!goesOn(job)) {
        job.finished = true;
        shareOf(job).jobs.remove(job);
        budgetOf(job).giveBack(job.bytes);
        order.end(requireNonNull(job.turn));
        over.add(job);
      }
    }
    return over;
  }

  private <T extends @Nullable Object> boolean goesOn(Job<T> job) {
    Supplier<T> rest = job.rest;
    job.rest = null;
    if (rest != null) {
      startAlone(job, () -> job.succeed(rest.get()));
    }
    return rest != null;
  }

  private synchronized void abandonOverdue() {
    long now = clock.nanos();
    List<Runnable> failures = new ArrayList<>(0);
    for (JobsOfAKind share : shares.values()) {
      for (Job<?> job : share.jobs) {
        if (now - job.acceptedAt < patience.toNanos()) {
          break;
        }
        if (job.thread == null && !job.abandoned) {
          failures.add(abandon(job, this::overdue));
        }
      }
    }
    deliver(failures);
  }

  private CacheException overdue() {
    return new CacheException(
        "An asynchronous call of cache '%s' waited %d ms (lease.wait) behind others. It changed nothing."
            .formatted(cache, patience.toMillis()));
  }

  /** Refuses new calls, gives the accepted ones a while, then fails and interrupts the rest. */
  void close() {
    List<Job<?>> left = stopAccepting();
    deadlines.close();
    awaitStages(left);
    abandonAtClose(left);
    awaitStages(left);
  }

  /** Leaves out the call that is itself closing the cache. */
  private synchronized List<Job<?>> stopAccepting() {
    closed = true;
    List<Job<?>> left = new ArrayList<>();
    shares.values().forEach(share -> left.addAll(share.jobs));
    left.removeIf(job -> job.thread == Thread.currentThread());
    return left;
  }

  /** Polls, since a thread that waits on a future may be made to run its callbacks. */
  private static void awaitStages(List<Job<?>> jobs) {
    Deadline deadline = Deadline.after(PARTING);
    for (Job<?> job : jobs) {
      deadline.await(
          (time, unit) -> {
            if (!job.settled()) {
              Thread.sleep(Math.min(1, unit.toMillis(time)));
            }
            return job.settled();
          });
    }
  }

  private synchronized void abandonAtClose(List<Job<?>> jobs) {
    List<Runnable> failures = new ArrayList<>(0);
    for (Job<?> job : jobs) {
      if (!job.finished && !job.abandoned) {
        String when = job.thread == null ? "before this call began" : "while this call ran";
        failures.add(
            abandon(
                job, () -> new IllegalStateException("Cache '" + cache + "' was closed " + when)));
      }
    }
    deliver(failures);
  }

  /** Returns what fails the job's stage. */
  private static Runnable abandon(Job<?> job, Supplier<RuntimeException> reason) {
    job.abandoned = true;
    if (job.thread != null) {
      job.thread.interrupt();
    }
    return () -> job.stage.completeExceptionally(reason.get());
  }

  private void deliver(List<Runnable> failures) {
    if (!failures.isEmpty()) {
      threads.endings.submit(() -> failures);
    }
  }
}
