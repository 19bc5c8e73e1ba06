package dev.keystamp.internal.engine.load;

/** Why entries are loaded. */
enum Reason {
  /** A caller waits for them. */
  MISS,
  /** They are past their freshness. Nobody waits, and another's load is as good as this one. */
  REFRESH,
  /** They are to be replaced, present or not. */
  RELOAD,
  /** A caller may load them, and neither waits for others nor keeps them waiting. */
  TOKEN,
  /** The same, present or not. */
  TOKEN_TO_REPLACE;

  /** Whether others wait for such a load. */
  boolean leases() {
    return this != TOKEN && this != TOKEN_TO_REPLACE;
  }

  /** Whether it waits for another's lease. */
  boolean waits() {
    return this == MISS || this == RELOAD;
  }

  boolean replaces() {
    return this == RELOAD || this == TOKEN_TO_REPLACE;
  }
}
