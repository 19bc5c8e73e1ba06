package dev.keystamp.internal.engine.scan;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.SweepPace;
import dev.keystamp.internal.store.layout.Partition;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a manager's sweeps, in 3% of Redis's time for all JVMs together.
 *
 * <p>The caches that wait for a sweep share the next walk. It goes in short turns. After each, the
 * manager adds 33 times what the turn has cost to an account in Redis, which runs down with the
 * clock, and rests until the account is nearly settled. So more JVMs only wait longer.
 *
 * <p>The control record stays marked until a sweep has finished. Managers look at their caches in
 * rotation, and take over a mark while nobody is sweeping, as after a JVM's death.
 */
public final class BackgroundSweeps {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundSweeps.class);
  private static final int REST_FACTOR = 33;
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** A step that took longer has met a pause in this JVM or the network, not work in Redis. */
  private static final long DEAREST_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** Rest that may stay unpaid, so that the sweep of a small server ends at once. */
  private static final Duration CREDIT = Duration.ofSeconds(2);

  private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(1);
  private static final Duration LOOK_FOR_LITTER = Duration.ofSeconds(30);

  private final SweepPace pace;
  private final Scheduler scheduler;
  private final MonotonicClock clock;
  private final PeriodicTask takeOver;

  /** These three are guarded by this object's monitor. */
  private final Deque<Sweeper> rotation = new ArrayDeque<>();

  private final Set<Sweeper> requested = new LinkedHashSet<>();
  private boolean running;

  /** Held for a turn. It guards the fields below. */
  private final ReentrantLock working = new ReentrantLock(true);

  private final Map<Partition, Sweeper> owners = new HashMap<>();
  private @Nullable SweepWalk current;
  private long unpaidNanos;
  private long quickestTrip = Long.MAX_VALUE;

  public BackgroundSweeps(SweepPace pace, Scheduler scheduler) {
    this.pace = pace;
    this.scheduler = scheduler;
    this.clock = scheduler.clock();
    this.takeOver = scheduler.every(LOOK_FOR_LITTER, Lane.CHORES, this::lookForLitter);
  }

  synchronized void opened(Sweeper cache) {
    rotation.add(cache);
    takeOver.start();
  }

  synchronized void closed(Sweeper cache) {
    rotation.remove(cache);
  }

  synchronized void request(Sweeper cache) {
    requested.add(cache);
    if (!running) {
      running = true;
      scheduler.execute(Lane.WALKS, this::takeTurn);
    }
  }

  private void lookForLitter() {
    Sweeper cache = nextInRotation();
    try {
      if (cache != null && !cache.littered().isEmpty() && pace.owe(Duration.ZERO).isZero()) {
        request(cache);
      }
    } catch (RedisAccessException e) {
      LOG.debug("Could not look for an unfinished sweep", e);
    }
  }

  private synchronized @Nullable Sweeper nextInRotation() {
    for (int left = running ? 0 : rotation.size(); left > 0; left--) {
      Sweeper cache = rotation.remove();
      rotation.add(cache);
      if (cache.store.opened()) {
        return cache;
      }
    }
    return null;
  }

  private void takeTurn() {
    Duration rest = AFTER_A_FAILURE;
    working.lock();
    try {
      while (unpaidNanos < TURN_NANOS && hasWork()) {
        long began = clock.nanos();
        step();
        unpaidNanos += costOf(clock.nanos() - began);
      }
      rest = unpaidNanos < TURN_NANOS ? Duration.ZERO : pay();
    } catch (RedisAccessException e) {
      LOG.debug("A sweep was cut short, and will start again", e);
      startAgain();
    } finally {
      scheduleTurn(rest);
      working.unlock();
    }
  }

  private synchronized boolean hasWork() {
    return current != null || !requested.isEmpty();
  }

  /** A manager that has more rest to take keeps new requests waiting until then. */
  private synchronized void scheduleTurn(Duration rest) {
    running = hasWork() || !rest.isZero();
    if (running) {
      scheduler.after(rest, Lane.WALKS, this::takeTurn);
    }
  }

  /** What is left of a step's time without the way there and back, but not next to nothing. */
  private long costOf(long nanos) {
    long trip = quickestTrip == Long.MAX_VALUE ? 0 : quickestTrip;
    return Math.min(DEAREST_STEP_NANOS, Math.max(nanos - trip, nanos / 8));
  }

  private Duration pay() {
    Duration rest = Duration.ofNanos(unpaidNanos * REST_FACTOR);
    unpaidNanos = 0;
    long began = clock.nanos();
    try {
      Duration overdue = pace.owe(rest).minus(CREDIT);
      quickestTrip = Math.min(quickestTrip, clock.nanos() - began);
      return overdue.isNegative() ? Duration.ZERO : overdue;
    } catch (RedisAccessException e) {
      return rest;
    }
  }

  private void step() {
    SweepWalk sweep = current;
    if (sweep == null) {
      sweep = begin();
    } else {
      advance(sweep);
    }
    current = sweep.finished() ? null : sweep;
    if (current == null) {
      owners.clear();
    }
  }

  private SweepWalk begin() {
    List<Sweeper> caches = takeRequests();
    Map<Partition, Long> epochs = new HashMap<>();
    for (Sweeper cache : caches) {
      Map<Partition, Long> littered = cache.littered();
      epochs.putAll(littered);
      littered.keySet().forEach(partition -> owners.put(partition, cache));
    }
    return new SweepWalk(caches.get(0).store, epochs, Map.of(), false);
  }

  private synchronized List<Sweeper> takeRequests() {
    List<Sweeper> caches = List.copyOf(requested);
    requested.clear();
    return caches;
  }

  private void advance(SweepWalk sweep) {
    List<Sweeper> caches =
        sweep.nextOps().stream()
            .map(op -> requireNonNull(owners.get(op.partition())))
            .distinct()
            .toList();
    caches.forEach(cache -> cache.deleting.lock());
    try {
      sweep.step();
    } finally {
      caches.forEach(cache -> cache.deleting.unlock());
    }
  }

  /** The next walk leaves out a node that is still away, so that it holds up no other. */
  private synchronized void startAgain() {
    requested.addAll(owners.values());
    owners.clear();
    current = null;
  }

  /** Sweeps what is owed at full speed, for at most this long. Other JVMs take over the rest. */
  public void finish(Duration limit) {
    takeOver.close();
    long deadline = clock.nanos() + limit.toNanos();
    working.lock();
    try {
      while (hasWork() && clock.nanos() - deadline < 0) {
        step();
      }
    } catch (RedisAccessException e) {
      LOG.debug("The last sweep was cut short", e);
    } finally {
      working.unlock();
    }
  }
}
