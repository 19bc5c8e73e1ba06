package dev.keystamp.faults;

import java.util.Collection;

/** A stretch of time on the clock of {@link System#nanoTime}. */
record Span(long start, long end) {

  long nanos() {
    return end - start;
  }

  boolean touchesAny(Collection<Span> others) {
    return others.stream().anyMatch(other -> other.start <= end && start <= other.end);
  }

  /** Its length without the parts that these disjoint spans cover. */
  long nanosOutside(Collection<Span> others) {
    long left = nanos();
    for (Span other : others) {
      left -= Math.max(0, Math.min(end, other.end) - Math.max(start, other.start));
    }
    return left;
  }
}
