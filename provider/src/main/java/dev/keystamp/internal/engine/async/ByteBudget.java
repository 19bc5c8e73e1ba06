package dev.keystamp.internal.engine.async;

import java.util.concurrent.atomic.AtomicLong;

/** Bounds the bytes that unfinished calls hold. A call that comes alone may have any size. */
final class ByteBudget {
  final long limit;
  private final AtomicLong used = new AtomicLong();

  ByteBudget(long limit) {
    this.limit = limit;
  }

  boolean take(long bytes) {
    long before = used.getAndAdd(bytes);
    if (before > 0 && before + bytes > limit) {
      giveBack(bytes);
      return false;
    }
    return true;
  }

  void giveBack(long bytes) {
    used.addAndGet(-bytes);
  }
}
