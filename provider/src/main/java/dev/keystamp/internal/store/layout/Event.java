package dev.keystamp.internal.store.layout;

/** The kinds of listener event. */
public final class Event {
  public static final int CREATED = 1;
  public static final int UPDATED = 2;
  public static final int REMOVED = 3;
  public static final int EXPIRED = 4;

  /** Marks the place of a change that only its writer listens to. */
  public static final int ECHO = 5;

  private Event() {}
}
