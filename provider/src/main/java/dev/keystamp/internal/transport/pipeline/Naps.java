package dev.keystamp.internal.transport.pipeline;

import dev.keystamp.internal.concurrent.CoalescedTask;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets callers sleep without a timer each, which costs the kernel a twentieth of a busy cache's
 * time. Nearly all are woken by their reply, and one shared timer wakes the rest so that they look
 * at their deadlines.
 */
final class Naps {
  private static final Duration LONGEST = Duration.ofMillis(100);
  private static final int PLACES = 256;

  /** Places are a cache line apart. */
  private static final int STRIDE = 16;

  private final AtomicReferenceArray<@Nullable Thread> sleepers =
      new AtomicReferenceArray<>(PLACES * STRIDE);
  private final CoalescedTask alarm;

  Naps(Scheduler scheduler) {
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
    // The place comes first: an alarm that is already ringing may have passed it.
    alarm.request();
    LockSupport.park();
    sleepers.setRelease(place, null);
  }

  private void wakeAll() {
    for (int place = 0; place < sleepers.length(); place += STRIDE) {
      LockSupport.unpark(sleepers.get(place));
    }
  }
}
