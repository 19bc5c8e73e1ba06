package dev.keystamp.spi.follow;

import java.util.List;

/**
 * What a change to one table's rows does to a cache.
 *
 * @param table the table's name as SQL would spell it
 * @param target the index's name for {@link Effect#GROUP}, the key for {@link Effect#ONE_KEY}, and
 *     otherwise empty
 * @param columns the columns that make up the key, as SQL would spell them, each of them after
 *     {@code field=} if it is for a field of another name. None stands for the primary key.
 */
public record Dependency(String table, Effect effect, String target, List<String> columns) {
  /** What is invalidated. */
  public enum Effect {
    /** The entries whose keys the row had and has. */
    KEY,
    /** The entries that stand under the index keys which the row had and has. */
    GROUP,
    /** Always the same entry. */
    ONE_KEY,
    /** All entries. */
    CLEAR
  }

  /** Copies the list. */
  public Dependency {
    columns = List.copyOf(columns);
  }

  /** These columns of the table are the cache's key. */
  public static Dependency keyedBy(String table, List<String> columns) {
    return new Dependency(table, Effect.KEY, "", columns);
  }

  /** Every change of the table clears the cache. */
  public static Dependency clearedBy(String table) {
    return new Dependency(table, Effect.CLEAR, "", List.of());
  }
}
