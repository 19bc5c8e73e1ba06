package dev.keystamp.internal.engine.scan;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.ClearOps.Sweep;
import dev.keystamp.internal.store.op.ClearOps.Swept;
import dev.keystamp.internal.store.op.Reply;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the entries that a clear has hidden. The control record stays marked until a sweep has
 * finished, so any JVM that uses the cache takes over from one that died.
 */
public final class Sweeper {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final Duration TAKE_OVER = Duration.ofMinutes(1);
  private static final Duration PARTING = Duration.ofSeconds(2);

  /** Few keys a script, since the sweep knows nothing of the size of their values. */
  private static final int STEP = 64;

  private final Store store;
  private final Scheduler scheduler;
  private final PeriodicTask takeOver;

  /** Held for each step, and for the whole of a sweep that counts. */
  private final ReentrantLock sweeping = new ReentrantLock(true);

  private final AtomicBoolean queued = new AtomicBoolean();
  private volatile boolean unfinished;
  private volatile boolean closed;

  public Sweeper(Store store, Scheduler scheduler) {
    this.store = store;
    this.scheduler = scheduler;
    this.takeOver = scheduler.every(TAKE_OVER, Lane.CHORES, this::lookForLitter);
    takeOver.start();
  }

  private void lookForLitter() {
    if (store.opened()) {
      enqueue();
    }
  }

  /** Starts a sweep in the background. Requests that come before it begins share it. */
  public void request() {
    unfinished = true;
    enqueue();
  }

  private void enqueue() {
    if (queued.compareAndSet(false, true)) {
      scheduler.execute(
          Lane.WALKS,
          () -> {
            queued.set(false);
            sweepQuietly(() -> closed);
          });
    }
  }

  /**
   * Runs a clear, sweeps at once, and counts the entries of the epochs that it ended.
   *
   * @param everywhere also sweeps partitions that show no litter, as after a lost control record
   */
  long clearAndCount(Supplier<Map<Partition, Long>> clear, boolean everywhere) {
    sweeping.lock();
    try {
      return sweep(clear.get(), everywhere, () -> false);
    } finally {
      sweeping.unlock();
    }
  }

  private void sweepQuietly(BooleanSupplier stop) {
    try {
      sweep(Map.of(), false, stop);
    } catch (RedisAccessException e) {
      LOG.debug("A sweep was cut short, and will be taken up again", e);
    }
  }

  private long sweep(Map<Partition, Long> counted, boolean everywhere, BooleanSupplier stop) {
    Map<Partition, Long> littered = new LinkedHashMap<>();
    for (Partition partition : stop.getAsBoolean() ? List.<Partition>of() : store.partitions()) {
      Control control = store.control(partition);
      if (everywhere || control.littered()) {
        littered.put(partition, control.epoch());
      }
    }
    long count = 0;
    Pages pages = store.keys(List.copyOf(littered.keySet()));
    while (!pages.finished() && !stop.getAsBoolean()) {
      List<RedisKey> page = pages.next();
      for (int from = 0; from < page.size(); from += STEP) {
        count += delete(page.subList(from, Math.min(page.size(), from + STEP)), counted);
      }
    }
    if (pages.finished() && !stop.getAsBoolean()) {
      store.write(
          littered.entrySet().stream().map(e -> new Swept(e.getKey(), e.getValue())).toList());
      unfinished = queued.get();
    }
    return count;
  }

  private long delete(List<RedisKey> redisKeys, Map<Partition, Long> counted) {
    List<Sweep> ops =
        redisKeys.stream()
            .map(redisKey -> new Sweep(redisKey, counted.getOrDefault(redisKey.partition(), 0L)))
            .toList();
    sweeping.lock();
    try {
      return store.write(ops).stream()
          .filter(reply -> reply.orThrow().status() == Reply.Status.COUNTED)
          .count();
    } finally {
      sweeping.unlock();
    }
  }

  /** Gives a sweep that this JVM owes a short while to finish. */
  public void close() {
    closed = true;
    takeOver.close();
    if (unfinished) {
      long deadline = System.nanoTime() + PARTING.toNanos();
      sweepQuietly(() -> System.nanoTime() - deadline > 0);
    }
  }
}
