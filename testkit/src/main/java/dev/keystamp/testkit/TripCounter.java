package dev.keystamp.testkit;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Counts the round trips that one thread waits for, by playing a network so slow that nothing else
 * takes any time. Replies are held until the thread is blocked and the traffic has settled. Then
 * all of them pass, which is one trip. So commands in flight together cost one trip, and a command
 * that nobody waits for costs none.
 */
final class TripCounter {
  private static final Duration SAMPLE = Duration.ofMillis(2);
  private static final int SETTLED_SAMPLES = 10;
  private static final int BUSY_SAMPLES = 100;
  private static final int FRAMES = 24;
  private static final List<String> DRIVERS = List.of("org.postgresql.", "org.mariadb.", "org.h2.");

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final long caller = Thread.currentThread().getId();
  private final ReplyGate gate;
  private final Runnable catchUp;
  private long passed;
  private long countedRequests;
  private int trips;
  private volatile boolean done;

  /**
   * Makes a counter for the calling thread.
   *
   * @param catchUp returns once the server has answered what it was sent
   */
  TripCounter(ReplyGate gate, Runnable catchUp) {
    this.gate = gate;
    this.catchUp = catchUp;
  }

  int count(Runnable work) {
    passed = gate.replies();
    countedRequests = gate.requests();
    gate.pass(passed);
    Thread watcher = Daemons.start("trip-counter", this::watch);
    try {
      work.run();
    } finally {
      done = true;
      Await.unchecked(
          () -> {
            watcher.join();
            return true;
          });
    }
    return trips;
  }

  private void watch() {
    try {
      while (!done) {
        long requests = gate.requests();
        long replies = gate.replies();
        LockSupport.parkNanos(SAMPLE.toNanos());
        if (replies > passed && settles(requests, replies)) {
          // Replies that follow no new request are the late end of the trip before.
          trips += requests > countedRequests ? 1 : 0;
          countedRequests = requests;
          passed = replies;
          gate.pass(passed);
        }
      }
    } finally {
      gate.pass(Long.MAX_VALUE);
    }
  }

  /** A busy thread may be about to send, or to wake the caller. One that never rests is ignored. */
  private boolean settles(long requests, long replies) {
    int quiet = 0;
    for (int sample = 0; quiet < SETTLED_SAMPLES; sample++) {
      if (quiet == SETTLED_SAMPLES / 2) {
        catchUp.run();
      }
      LockSupport.parkNanos(SAMPLE.toNanos());
      if (done || !callerWaits() || gate.requests() != requests || gate.replies() != replies) {
        return false;
      }
      quiet = sample < BUSY_SAMPLES && anotherIsBusy() ? 0 : quiet + 1;
    }
    return true;
  }

  private boolean callerWaits() {
    ThreadInfo thread = threads.getThreadInfo(caller, FRAMES);
    List<String> classes =
        Stream.of(thread.getStackTrace()).map(StackTraceElement::getClassName).toList();
    boolean blocked =
        thread.getThreadState() != Thread.State.RUNNABLE
            || (thread.isInNative() && classes.get(0).startsWith("sun.nio.ch."));
    return blocked && classes.stream().noneMatch(c -> DRIVERS.stream().anyMatch(c::startsWith));
  }

  private boolean anotherIsBusy() {
    return Stream.of(threads.dumpAllThreads(false, false, 1))
        .filter(thread -> thread.getThreadId() != Thread.currentThread().getId())
        .filter(thread -> thread.getThreadState() == Thread.State.RUNNABLE && !thread.isInNative())
        .map(ThreadInfo::getStackTrace)
        .anyMatch(stack -> stack.length > 0 && !stack[0].isNativeMethod());
  }
}
