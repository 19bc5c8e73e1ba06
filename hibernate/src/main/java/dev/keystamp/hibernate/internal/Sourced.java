package dev.keystamp.hibernate.internal;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A stored value, with the database that it came from. Its name and components are part of the
 * stored format. Entries of format 1 can be bare values, which count as this database's.
 *
 * @param database see {@link DatabaseIdentity}
 */
record Sourced(long database, Object value) implements Serializable {
  /** Returns null for another database's value. */
  static @Nullable Object open(@Nullable Object stored, long database) {
    if (stored instanceof Sourced sourced) {
      return sourced.database == database ? sourced.value : null;
    }
    return stored;
  }
}
