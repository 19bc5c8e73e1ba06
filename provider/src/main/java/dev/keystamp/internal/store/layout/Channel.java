package dev.keystamp.internal.store.layout;

/** The names of a partition's channels, which follow the name of its control record. */
public final class Channel {
  public static final String NEAR = "near";
  public static final String EVENTS = "events";
  public static final String WAKE = "wake";

  private Channel() {}
}
