package dev.keystamp.testkit;

import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** What is wrong with a proxy's network now. All its connections share one. */
final class NetworkState {
  enum Fault {
    NONE,
    CUT,
    BLACK_HOLE,
    DROP_REPLIES,
    STALL
  }

  private final Lock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final ReplyGate gate = new ReplyGate();
  private volatile Fault fault = Fault.NONE;
  private volatile Duration delay = Duration.ZERO;

  Fault fault() {
    return fault;
  }

  void set(Fault next) {
    lock.lock();
    try {
      fault = next;
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** Waits for a stall to end, and returns the fault that holds then. */
  Fault awaitFlow() throws InterruptedException {
    lock.lock();
    try {
      while (fault == Fault.STALL) {
        changed.await();
      }
      return fault;
    } finally {
      lock.unlock();
    }
  }

  ReplyGate gate() {
    return gate;
  }

  Duration delay() {
    return delay;
  }

  void setDelay(Duration eachWay) {
    delay = eachWay;
  }
}
