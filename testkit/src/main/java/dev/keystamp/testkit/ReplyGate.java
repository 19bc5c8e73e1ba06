package dev.keystamp.testkit;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Holds a proxy's replies back until they are let through in rounds. It starts open. */
final class ReplyGate {
  private final Lock lock = new ReentrantLock();
  private final Condition moved = lock.newCondition();
  private final AtomicLong requests = new AtomicLong();
  private final AtomicLong replies = new AtomicLong();
  private long passing = Long.MAX_VALUE;

  /** Notes a chunk of bytes, and returns its place at the gate. A request always passes. */
  long arrive(boolean reply) {
    if (reply) {
      return replies.incrementAndGet();
    }
    requests.incrementAndGet();
    return 0;
  }

  void await(long place) throws InterruptedException {
    lock.lock();
    try {
      while (place > passing) {
        moved.await();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Lets the replies up to this place through, and holds later ones. */
  void pass(long place) {
    lock.lock();
    try {
      passing = place;
      moved.signalAll();
    } finally {
      lock.unlock();
    }
  }

  long requests() {
    return requests.get();
  }

  long replies() {
    return replies.get();
  }
}
