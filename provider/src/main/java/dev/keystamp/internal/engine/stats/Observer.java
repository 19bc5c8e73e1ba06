package dev.keystamp.internal.engine.stats;

import dev.keystamp.internal.codec.UndecodableException;
import dev.keystamp.internal.store.RoundTrips;
import java.util.function.Supplier;

/** Hears of what JCache's statistics do not count. Its methods run on callers' threads. */
public interface Observer extends RoundTrips.Stopwatch {
  /** Hears nothing. */
  Observer NONE = new Observer() {};

  /** A read was answered from this JVM's memory. */
  default void nearHit() {}

  /** Runs a loader for this many keys. */
  default <T> T load(int keys, Supplier<T> loader) {
    return loader.get();
  }

  /** A load's result was not stored, because a write may have overtaken it. */
  default void refusedFill() {}

  /** A value past {@code fresh-for}, or an expired one after a failed load, was served. */
  default void staleServe() {}

  /** Stored bytes could not be decoded and counted as a miss. */
  default void undecodable(UndecodableException.Reason reason) {}

  /** A listener's queue was full. */
  default void droppedEvent() {}

  @Override
  default void roundTrip(RoundTrips.Kind kind, boolean failed, long nanos) {}
}
