package dev.keystamp.internal.store.layout;

/** What a member of a partition is, as bits. */
public final class Role {
  public static final int NEAR = 1;
  public static final int NEAR_EVENTUAL = 2;
  public static final int LISTENER = 4;
  public static final int OLD_VALUES = 8;
  public static final int EXPIRY = 16;
  public static final int HOLD = 32;

  /** No member: its id is the server's history, and its deadline the number of partitions. */
  public static final int HISTORY = 64;

  /** No member: its id is the lease of the near cache before it, for which writers then wait. */
  public static final int NEAR_LEASE = 128;

  /** No member: its id and deadline are the times by which written and loaded entries are dead. */
  public static final int FLOOR = 192;

  private Role() {}
}
