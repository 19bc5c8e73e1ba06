package dev.keystamp.internal.store.layout;

import dev.keystamp.internal.concurrent.MonotonicClock;
import org.jspecify.annotations.Nullable;

/**
 * A lower bound on one server's clock, from its quickest reply and this JVM's monotonic clock. No
 * wall clock of a JVM takes part.
 */
public final class ServerClock {
  /** The clocks may run apart by one part in this many, which is as fast as NTP slews one. */
  private static final long DRIFT = 2000;

  private static final long TRUSTED_NANOS = 60_000_000_000L;

  private record Sample(long micros, long nanos) {}

  private volatile @Nullable Sample last;

  /**
   * Takes a reply's time. A slow reply must not take the bound back behind this JVM's own earlier
   * writes, or the loads that follow them would be refused.
   */
  public void observe(long serverMicros, long receivedNanos) {
    Sample known = last;
    long bound = atLeast(receivedNanos);
    if (known == null || serverMicros > bound || receivedNanos - known.nanos > TRUSTED_NANOS / 2) {
      last = new Sample(Math.max(serverMicros, bound), receivedNanos);
    }
  }

  /** Starts anew, after a script has found the clock behind the bound that it was sent with. */
  public void setBack(long serverMicros, long receivedNanos) {
    last = new Sample(serverMicros, receivedNanos);
  }

  /** Whether a reply is recent enough for the bound to be close. */
  public boolean recent(long nanos) {
    Sample sample = last;
    return sample != null && nanos - sample.nanos < TRUSTED_NANOS;
  }

  /**
   * A time that the server's clock had reached at this {@link MonotonicClock#nanos}; 0 if unknown.
   */
  public long atLeast(long nanos) {
    Sample sample = last;
    if (sample == null) {
      return 0;
    }
    long elapsed = Math.floorDiv(nanos - sample.nanos, 1000);
    return sample.micros + elapsed - Math.abs(elapsed) / DRIFT;
  }
}
