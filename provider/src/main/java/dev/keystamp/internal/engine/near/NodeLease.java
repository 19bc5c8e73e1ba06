package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.store.layout.Format;

/**
 * Until when a manager may serve copies from one node. It has no input or output of its own: {@link
 * LeaseKeeper} talks to Redis.
 */
final class NodeLease {
  /** The id of no lease. */
  static final long NONE = 0;

  /** A little short of the server's lease, since the two clocks may not run equally fast. */
  private static final long NANOS = Format.NEAR_LEASE_MILLIS * 990_000L;

  private record Grant(long id, long until) {}

  private volatile Grant grant = new Grant(NONE, 0);

  long id() {
    return grant.id;
  }

  /** Whether the lease with this id is the current one, and lasts. */
  boolean covers(long id, long now) {
    Grant current = grant;
    return current.id == id && now - current.until < 0;
  }

  synchronized void opened(long id, long askedAt) {
    grant = new Grant(id, askedAt + NANOS);
  }

  /** Takes a renewal whose ping has come back. It does not revive a lease that ended meanwhile. */
  synchronized void renewed(long id, long askedAt) {
    if (grant.id == id) {
      opened(id, askedAt);
    }
  }

  /** Ends the lease with this id for good, and tells whether it was the current one. */
  synchronized boolean end(long id) {
    if (id == NONE || grant.id != id) {
      return false;
    }
    grant = new Grant(NONE, 0);
    return true;
  }
}
