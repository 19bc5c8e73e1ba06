package dev.keystamp.internal.store.layout;

/** Bits in a control record and in a lease. */
public final class Mark {
  /** Control record: a value has been stored in this epoch. */
  public static final int USED = 1;

  /** Control record: entries of earlier epochs are still to be deleted. */
  public static final int LITTERED = 2;

  /** Lease: somebody waits for it. */
  public static final int AWAITED = 1;

  /** Lease: a hold that a second writer has touched. */
  public static final int SHARED = 2;

  private Mark() {}
}
