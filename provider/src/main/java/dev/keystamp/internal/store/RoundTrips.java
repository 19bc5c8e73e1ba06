package dev.keystamp.internal.store;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.spi.observe.CacheObserver.RoundTrip;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends one cache's reads and writes. It reads a clock only while somebody wants their times. */
public final class RoundTrips {

  /** Hears how long each round trip took, on the caller's thread. */
  public interface Stopwatch {
    /** The time includes the wait for a connection. */
    void roundTrip(RoundTrip kind, boolean failed, long nanos);
  }

  private final Transport transport;
  private final MonotonicClock clock;
  private volatile @Nullable Stopwatch stopwatch;

  RoundTrips(Transport transport, MonotonicClock clock) {
    this.clock = clock;
    this.transport = transport;
  }

  /** Sets who hears of the times, or nobody. */
  public void timeWith(@Nullable Stopwatch by) {
    stopwatch = by;
  }

  <Q, R> R call(Batcher<Q, R> batcher, Q item) {
    Stopwatch timing = stopwatch;
    if (timing == null) {
      return transport.call(batcher, item);
    }
    long start = clock.nanos();
    boolean failed = true;
    try {
      R result = transport.call(batcher, item);
      failed = false;
      return result;
    } finally {
      timing.roundTrip(kindOf(item), failed, clock.nanos() - start);
    }
  }

  /** Runs the calls that were made of these items. */
  void run(List<? extends Call<?, ?>> calls, List<?> items) {
    Stopwatch timing = stopwatch;
    long start = timing == null ? 0 : clock.nanos();
    transport.run(calls);
    if (timing != null) {
      long nanos = clock.nanos() - start;
      boolean failed = calls.stream().anyMatch(call -> call.failure() != null);
      timing.roundTrip(kindOf(items.get(0)), failed, nanos);
    }
  }

  private static RoundTrip kindOf(Object item) {
    return item instanceof Op ? RoundTrip.WRITE : RoundTrip.READ;
  }
}
