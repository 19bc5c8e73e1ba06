package dev.keystamp.internal.store.layout;

/** How the lease of a manager's near caches stands. Only an open one can be renewed. */
public final class Standing {
  public static final int OPEN = 0;

  /** A writer has seen it past its deadline. */
  public static final int LAPSED = 1;

  /** A writer has ended it, because its holder was too slow. */
  public static final int DROPPED = 2;

  /** Its holder has given it back. */
  public static final int RELEASED = 3;

  /** Never stored: the record is gone, or older than its holder left it. */
  public static final int MISSING = 4;

  private Standing() {}
}
