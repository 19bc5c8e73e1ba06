package dev.keystamp.internal.engine.scan;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.layout.Bytes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Sends invalidations again after a delay. All that are due go together, from one task at a time,
 * so that any rate of them takes one thread and keeps up on a slow link.
 */
final class SecondInvalidations {
  private static final int BATCH = 1024;

  /** A key that is invalidated again and again is due once for each time. */
  private record Due(Bytes name, long at) {}

  private final long delayNanos;
  private final Scheduler scheduler;
  private final Consumer<List<byte[]>> send;
  private final Queue<Due> waiting = new ArrayDeque<>();
  private boolean timing;

  /** Takes what removes the entries with some distinct encoded keys. */
  SecondInvalidations(Duration delay, Scheduler scheduler, Consumer<List<byte[]>> send) {
    this.delayNanos = delay.toNanos();
    this.scheduler = scheduler;
    this.send = send;
  }

  synchronized void add(List<byte[]> names) {
    long at = scheduler.clock().nanos() + delayNanos;
    names.forEach(name -> waiting.add(new Due(new Bytes(name), at)));
    if (!timing) {
      setTimer();
    }
  }

  private synchronized void setTimer() {
    timing = !waiting.isEmpty();
    if (timing) {
      long nanos = Math.max(0, waiting.element().at - scheduler.clock().nanos());
      scheduler.after(Duration.ofNanos(nanos), Lane.CHORES, this::sendDue);
    }
  }

  private void sendDue() {
    try {
      sendBatch(scheduler.clock().nanos());
    } finally {
      setTimer();
    }
  }

  private boolean sendBatch(long dueBy) {
    List<byte[]> names = take(dueBy);
    if (!names.isEmpty()) {
      send.accept(names);
    }
    return !names.isEmpty();
  }

  private synchronized List<byte[]> take(long dueBy) {
    Set<Bytes> names = new LinkedHashSet<>();
    while (names.size() < BATCH && !waiting.isEmpty() && dueBy - waiting.element().at >= 0) {
      names.add(waiting.remove().name);
    }
    return names.stream().map(Bytes::array).toList();
  }

  /** Sends all of them now. */
  void close() {
    long last = scheduler.clock().nanos() + delayNanos;
    boolean more = true;
    while (more) {
      more = sendBatch(last);
    }
  }
}
