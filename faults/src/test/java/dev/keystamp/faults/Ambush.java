package dev.keystamp.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Holds some calls in place, so that a pause or a kill of the JVM finds them with leases. */
final class Ambush {
  enum Prey {
    LOADER,
    PROCESSOR,
    /** One that has committed, and not yet told the cache so. */
    WRITER
  }

  private static final long CATCH_MILLIS = 700;
  private static final long HOLD_NANOS = MILLISECONDS.toNanos(CATCH_MILLIS + 500);
  private static final long STEP_NANOS = MILLISECONDS.toNanos(5);

  private final Set<Prey> wanted = ConcurrentHashMap.newKeySet();
  private final Semaphore caught = new Semaphore(0);

  /** Returns when all are held, or after a while. */
  void lay() throws InterruptedException {
    caught.drainPermits();
    wanted.addAll(Set.of(Prey.values()));
    caught.tryAcquire(Prey.values().length, CATCH_MILLIS, MILLISECONDS);
    wanted.clear();
  }

  /** The pause itself ends the hold, since it is longer. */
  void pass(Prey prey) {
    if (wanted.remove(prey)) {
      caught.release();
      for (long start = System.nanoTime(); System.nanoTime() - start < HOLD_NANOS; ) {
        LockSupport.parkNanos(STEP_NANOS);
      }
    }
  }
}
