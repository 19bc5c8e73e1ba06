package dev.keystamp.spi.inspect;

/** What Redis has under an entry's key. */
public enum EntryState {
  /** Nothing. */
  MISSING,
  /** A value that readers with its schema and classes are served. */
  LIVE,
  /** A value that is not served: its life is over, or Redis evicted one of its index keys. */
  EXPIRED,
  /** The note that a loader found no row. */
  ABSENT,
  /** No value, only a lease. */
  LEASED,
  /** No value, only the source's version of a removal. */
  REMOVED,
  /** A record from before the cache was last emptied, which will be deleted. */
  CLEARED;

  /** Tells whether it still has any effect on the application. */
  public boolean counts() {
    return this != MISSING && this != CLEARED;
  }
}
