package dev.keystamp.internal.store.layout;

import org.jspecify.annotations.Nullable;

/**
 * A lower bound on one server's clock, from its quickest recent reply and this JVM's monotonic
 * clock. No wall clock of a JVM takes part.
 */
public final class ServerClock {
  /** The clocks may run apart by one part in this many. */
  private static final long DRIFT = 5000;

  private static final long TRUSTED_NANOS = 60_000_000_000L;

  /** A reply that is further behind the bound may come from a clock that was set back. */
  private static final long SLOW_REPLY_MICROS = 50_000;

  private static final long KEPT_NANOS = 1_000_000_000L;

  private record Sample(long micros, long nanos) {}

  private volatile @Nullable Sample last;

  public void observe(long serverMicros, long receivedNanos) {
    Sample known = last;
    long lag = atLeast(receivedNanos) - serverMicros;
    // A slow reply must not take the bound back behind this JVM's own earlier writes.
    if (known == null
        || lag <= 0
        || lag > SLOW_REPLY_MICROS
        || receivedNanos - known.nanos > KEPT_NANOS) {
      last = new Sample(serverMicros, receivedNanos);
    }
  }

  /** Whether a reply is recent enough for the bound to be close. */
  public boolean recent(long nanos) {
    Sample sample = last;
    return sample != null && nanos - sample.nanos < TRUSTED_NANOS;
  }

  /** A time that the server's clock had reached at this {@link System#nanoTime}; 0 if unknown. */
  public long atLeast(long nanos) {
    Sample sample = last;
    if (sample == null) {
      return 0;
    }
    long elapsed = Math.floorDiv(nanos - sample.nanos, 1000);
    return sample.micros + elapsed - Math.abs(elapsed) / DRIFT;
  }
}
