package dev.keystamp.faults;

/**
 * One line of a history. Times are {@link System#nanoTime} values, which all JVMs of a machine
 * share.
 *
 * @param client the JVM; one that replaces a killed JVM has a new number
 * @param part whether this is one key of a bulk call that has a line of its own
 */
record Call(
    int client,
    Op op,
    Space space,
    int key,
    long value,
    long detail,
    long start,
    long end,
    Outcome outcome,
    boolean part) {

  /** The value of a read that found nothing, and of any field that does not apply. */
  static final int NOTHING = 0;

  enum Op {
    /** The value is a revision, and the detail its version if the call returns one. */
    PUT,
    REMOVE,
    CLEAR,
    /** The key is a team. */
    REMOVE_TEAM,
    /** The value is the revision that was found, and the detail its version if asked for. */
    READ,
    /** A read that may run or wait for a loader. */
    LOAD,
    /** Any way to drop a row once the database has the revision in the value. */
    INVALIDATE,
    /** From the opening of a {@code changing} to the commit of the revision in the value. */
    COMMIT,
    /** The value is the new count, and the detail names the lineage that it belongs to. */
    INCREMENT,
    /** An increment by compare-and-set. Its value is nothing if it lost the race. */
    SWAP,
    /** A bulk write, whose parts say what it does. */
    BULK,
    /** No call: the JVM did not run. */
    STALL
  }

  /** The caches of the workload. */
  enum Space {
    PLAIN,
    INDEXED,
    LOADED,
    COUNTERS
  }

  enum Outcome {
    /** Its JVM was killed, or it never returned. */
    UNKNOWN,
    OK,
    /** A write threw a {@code CacheException}. */
    FAILED,
    /** A value that was not asked for, a processor that ran twice, or another exception. */
    WRONG
  }

  boolean ok() {
    return outcome == Outcome.OK;
  }

  Span span() {
    return new Span(start, end);
  }
}
