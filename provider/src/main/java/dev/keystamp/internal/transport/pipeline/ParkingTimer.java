package dev.keystamp.internal.transport.pipeline;

import dev.keystamp.internal.concurrent.CoalescedTask;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets callers sleep without a timer each, which the kernel would set and cancel for every call.
 * Nearly all are woken by their reply, and one shared timer wakes the rest so that they look at
 * their deadlines.
 */
final class ParkingTimer {
  private static final Duration LONGEST = Duration.ofMillis(100);
  private static final int PLACES = 256;

  /** Places are a cache line apart. */
  private static final int STRIDE = 16;

  private final AtomicReferenceArray<@Nullable Thread> sleepers =
      new AtomicReferenceArray<>(PLACES * STRIDE);
  private final CoalescedTask alarm;
  private volatile boolean closed;

  ParkingTimer(Scheduler scheduler) {
    alarm = new CoalescedTask(scheduler, LONGEST, Lane.TIMER, this::wakeAll);
  }

  /** Like {@link LockSupport#parkNanos(long)}, which may also return early. */
  void park(long nanos) {
    Thread caller = Thread.currentThread();
    int place = ((int) caller.getId() & (PLACES - 1)) * STRIDE;
    if (nanos < 3 * LONGEST.toNanos() || !sleepers.compareAndSet(place, null, caller)) {
      LockSupport.parkNanos(nanos);
      return;
    }
    try {
      // The place comes first: an alarm that is already ringing, or a close, may have passed it.
      alarm.request();
      if (closed) {
        LockSupport.parkNanos(nanos);
      } else {
        LockSupport.park();
      }
    } finally {
      sleepers.setRelease(place, null);
    }
  }

  /** From now on each caller has its own timer, since the scheduler is about to stop. */
  void close() {
    closed = true;
    wakeAll();
  }

  private void wakeAll() {
    for (int place = 0; place < sleepers.length(); place += STRIDE) {
      LockSupport.unpark(sleepers.get(place));
    }
  }
}
