package dev.keystamp.internal.engine.write;

import dev.keystamp.internal.engine.event.EntryChange;
import org.jspecify.annotations.Nullable;

/**
 * What a change came to. It is all that events, statistics and the caller get to see.
 *
 * @param applied whether the caller's condition held
 * @param existed whether there was an entry before
 * @param event what listeners hear of, if anything
 * @param version the version that was written, or 0
 * @param old the entry's earlier value, if the caller asked for it
 * @param result what a processor returned
 */
public record Outcome<V>(
    Effect effect,
    boolean applied,
    boolean existed,
    @Nullable EntryChange event,
    long version,
    @Nullable V old,
    @Nullable Object result) {

  /** What happened to the entry. */
  public enum Effect {
    NONE,
    PUT,
    LOADED,
    REMOVED
  }
}
