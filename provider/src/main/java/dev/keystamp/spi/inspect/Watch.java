package dev.keystamp.spi.inspect;

import org.jspecify.annotations.Nullable;

/** A tool's place among a cache's listeners. It misses changes while its connection is broken. */
public interface Watch extends AutoCloseable {

  /** Asks Redis whether the cache was emptied since the last call. No change tells of that. */
  boolean clearedSinceAsked();

  @Override
  void close();

  /** What became of an entry. */
  enum Kind {
    CREATED,
    UPDATED,
    REMOVED,
    EXPIRED
  }

  /**
   * One change.
   *
   * @param value what was written, if anything
   */
  record Change(Kind kind, StoredKey key, @Nullable Value value) {}

  /** A written value's version, the size of its record, and what its bytes say of its class. */
  record Value(long version, int bytes, String className) {}
}
