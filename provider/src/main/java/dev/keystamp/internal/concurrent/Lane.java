package dev.keystamp.internal.concurrent;

/** A kind of background work. Tasks beyond a lane's width wait in order, behind that lane alone. */
public enum Lane {
  /** The timer's own thread, for tasks that never block. */
  TIMER(1),
  /** Renewals of leases, holds and memberships, and nothing else. */
  RENEWALS(32),
  /** Short housekeeping that may call Redis. */
  CHORES(4),
  /** Walks over the keyspace. */
  WALKS(2),
  /** Users' loaders that no caller waits for. */
  LOADS(16),
  /** Users' listeners that no caller waits for. */
  EVENTS(64),
  /**
   * Connecting, reading and probing. Each task starts at once, so its source bounds their number.
   */
  CONNECTIONS(Integer.MAX_VALUE),
  /**
   * Asynchronous calls and their callbacks, which also start at once. Closing does not interrupt
   * them, since the code is the application's.
   */
  CALLS(Integer.MAX_VALUE);

  final int width;

  Lane(int width) {
    this.width = width;
  }
}
