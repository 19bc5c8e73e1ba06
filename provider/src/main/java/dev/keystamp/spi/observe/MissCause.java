package dev.keystamp.spi.observe;

/** Why a look-up found no entry. Redis keeps no record of what is gone, so this can be unknown. */
public enum MissCause {
  /** The key was invalidated or removed, alone or with a group. */
  INVALIDATED,
  /** The cache was cleared. */
  CLEARED,
  /** The cache was emptied because Redis restarted or failed over. */
  FAILOVER,
  /** The entry's life ended. */
  EXPIRED,
  /** Redis evicted a key that the entry needs, or was flushed. */
  EVICTED,
  /** No value was ever stored for the key. */
  NEVER_CACHED,
  /** A loader found no row, and that is remembered. */
  NO_ROW,
  /** A load, a processor or a transaction has the key. */
  LEASED,
  /** The entry is there, but this JVM cannot decode it. */
  UNDECODABLE,
  /** Redis did not answer, or the entry was dropped for an invalidation that an outage lost. */
  OUTAGE,
  /** The reason is no longer known, or only to another JVM. */
  UNKNOWN
}
