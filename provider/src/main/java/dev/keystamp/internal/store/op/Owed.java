package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;

/** What has to be done in Redis because an operation failed. It never holds a value. */
public sealed interface Owed {
  /** Where it has to be done. */
  Partition partition();

  /** Which entries are to go. */
  enum Reach {
    /** Those that were loaded, and so can be loaded again. */
    LOADED,
    /** Also those that were written before the failed call. */
    LOADED_OR_OLDER
  }

  /**
   * One key's entry is to go, and its load in flight.
   *
   * @param belowSource an entry stays if its source's version is above this one
   */
  record Entry(RedisKey key, Reach reach, long belowSource) implements Owed {
    /** Whatever the source's version. */
    public Entry(RedisKey key, Reach reach) {
      this(key, reach, Long.MAX_VALUE);
    }

    @Override
    public Partition partition() {
      return key.partition();
    }
  }

  /** The loaded or older entries that have an index key are to go, and their loads in flight. */
  record Group(Partition partition, Bytes indexKey) implements Owed {}

  /** A partition's entries are to go, and its loads in flight. */
  record Everything(Partition partition, Reach reach) implements Owed {}

  /**
   * An operation is to be sent as it is. It must be safe to run twice and late, and something must
   * end its effect if it is never sent, as a lease runs out that is not released.
   */
  record Operation(Op op) implements Owed {
    @Override
    public Partition partition() {
      return op.partition();
    }
  }
}
