package dev.keystamp.spi.observe;

import java.util.function.Supplier;

/**
 * Hears of what {@link CacheCounts} does not count. Its methods run on callers' threads, many at a
 * time, so they must be quick and must not throw. Later releases may add methods with defaults.
 */
public interface CacheObserver {

  /** What a round trip to Redis carried. */
  enum RoundTrip {
    READ,
    WRITE
  }

  /** Why stored bytes could not be turned into an object. */
  enum Undecodable {
    /** They were written from another shape of a class. */
    CLASS_CHANGED,
    /** They name a class that the class loader does not have. */
    CLASS_MISSING,
    /** They name a class that a guard does not admit. */
    CLASS_REFUSED,
    /** They are damaged, or beyond a limit. */
    CORRUPT
  }

  /** A read was answered from this JVM's memory. */
  default void nearHit() {}

  /** A look-up found no entry, for this cause as far as this JVM knows. */
  default void missed(MissCause cause) {}

  /** Runs a loader for this many keys, exactly once, and returns its result. */
  default <T> T load(int keys, Supplier<T> loader) {
    return loader.get();
  }

  /** A load's result was not stored, because a write may have overtaken it. */
  default void refusedFill() {}

  /** A load's result was returned, but could not be stored, as when it cannot be encoded. */
  default void failedFill() {}

  /** A value past {@code fresh-for}, or an expired one after a failed load, was served. */
  default void staleServe() {}

  /** Stored bytes could not be decoded and counted as a miss. */
  default void undecodable(Undecodable cause) {}

  /** A listener's queue was full. */
  default void droppedEvent() {}

  /** A round trip has ended. Its time includes the wait for a connection. */
  default void roundTrip(RoundTrip kind, boolean failed, long nanos) {}

  /**
   * A write has waited for other JVMs to drop its keys from their near caches.
   *
   * @param slowest the name of the JVM that answered last or not at all, or {@code unknown}
   */
  default void waitedForNearCaches(String slowest, long nanos) {}

  /** A call has waited for another's load, processor or transaction to give up a key. */
  default void waitedForLease(long nanos) {}

  /**
   * A hit was loaded again under the setting {@code verify}.
   *
   * @param differed whether the two values differed, with no write to explain it
   */
  default void verified(boolean differed) {}
}
