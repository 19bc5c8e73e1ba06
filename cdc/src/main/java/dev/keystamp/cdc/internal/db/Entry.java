package dev.keystamp.cdc.internal.db;

/** Something that the log delivers. */
public sealed interface Entry permits Change, Entry.Heartbeat {
  /**
   * A heartbeat of this feed, from any leader.
   *
   * @param receipt what the reader needs to confirm it
   */
  record Heartbeat(String name, Object receipt) implements Entry {}
}
