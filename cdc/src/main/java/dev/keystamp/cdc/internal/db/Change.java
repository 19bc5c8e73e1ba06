package dev.keystamp.cdc.internal.db;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A committed change.
 *
 * @param before null also for an update that left the columns of old rows as they were
 * @param commit what the server needs to tell whether other sessions see it
 */
public record Change(
    Relation relation,
    Kind kind,
    @Nullable Map<String, @Nullable Object> before,
    @Nullable Map<String, @Nullable Object> after,
    long commit)
    implements Entry {
  /** What happened. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE,
    DEFINITION;

    public boolean isOfOneRow() {
      return this != TRUNCATE && this != DEFINITION;
    }
  }
}
