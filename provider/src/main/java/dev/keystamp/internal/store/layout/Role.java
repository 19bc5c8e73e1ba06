package dev.keystamp.internal.store.layout;

/** What a member of a partition is, as bits. */
public final class Role {
  public static final int NEAR = 1;
  public static final int NEAR_EVENTUAL = 2;
  public static final int LISTENER = 4;
  public static final int OLD_VALUES = 8;
  public static final int EXPIRY = 16;
  public static final int HOLD = 32;

  private Role() {}
}
