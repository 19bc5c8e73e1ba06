package dev.keystamp.internal.store.layout;

/** What an item of an announcement tells near caches to drop. */
public final class Subject {
  public static final int NOTHING = 0;
  public static final int KEY = 1;
  public static final int INDEX = 2;
  public static final int ALL = 3;

  /** All, and the holders have to join again. */
  public static final int MEMBERS_LOST = 4;

  private Subject() {}
}
