package dev.keystamp.internal.store.layout;

/** Lives that are not a number of milliseconds. */
public final class Life {
  public static final long ETERNAL = -1;
  public static final long KEEP = -2;

  private Life() {}
}
