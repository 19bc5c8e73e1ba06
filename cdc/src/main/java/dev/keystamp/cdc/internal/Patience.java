package dev.keystamp.cdc.internal;

import java.time.Duration;

/**
 * How long a log may be silent before it is opened anew. A dead connection looks like a server that
 * works through a huge transaction, which a restart would begin again, so the time doubles.
 */
final class Patience {
  private static final Duration LEAST = Duration.ofSeconds(10);

  private Duration allowed = LEAST;

  boolean endsAfter(long silentNanos) {
    boolean ends = silentNanos > allowed.toNanos();
    if (ends) {
      allowed = allowed.multipliedBy(2);
    }
    return ends;
  }

  void reset() {
    allowed = LEAST;
  }
}
