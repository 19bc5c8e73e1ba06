package dev.keystamp.internal.store.history;

import dev.keystamp.internal.transport.ServerIdentity;

/** Names a server's history in 64 bits: the upper half its process, the lower its promotion. */
public final class History {
  /** The name of a history that is not known. */
  public static final long UNKNOWN = 0;

  private static final long PROMOTION = 0xffffffffL;

  private History() {}

  /** The history that a server is in. A string keeps its hash, so this is cheap for every read. */
  public static long of(ServerIdentity server) {
    String process = server.runId() != null ? server.runId() : server.replicationId();
    if (process == null) {
      return UNKNOWN;
    }
    String followed = server.previousReplicationId();
    long promotion = followed == null ? 0 : (followed.hashCode() | 1) & PROMOTION;
    return (long) (process.hashCode() | 1) << 32 | promotion;
  }

  /** Whether both name one history, of which Redis may since have forgotten how it began. */
  static boolean continues(long earlier, long current) {
    return current == earlier || current == (earlier & ~PROMOTION);
  }
}
