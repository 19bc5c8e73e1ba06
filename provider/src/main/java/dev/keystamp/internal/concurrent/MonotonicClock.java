package dev.keystamp.internal.concurrent;

/** A clock that never runs backwards. Only the difference between two readings has a meaning. */
@FunctionalInterface
public interface MonotonicClock {
  MonotonicClock SYSTEM = System::nanoTime;

  long nanos();
}
