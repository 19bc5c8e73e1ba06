package dev.keystamp.cdc.internal.db;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that can be followed.
 *
 * @param name as SQL spells it
 * @param relations where its rows are: itself, or its partitions and heirs
 * @param cascades the foreign keys that change its rows without a trace in the log
 * @param mark changes with its definition
 * @param oldRowsAdvice how to make the log tell the former values of all columns
 */
public record Table(
    String name,
    List<Relation> relations,
    List<Column> columns,
    List<Column> primaryKey,
    List<Cascade> cascades,
    String mark,
    String oldRowsAdvice) {
  /**
   * A foreign key's action.
   *
   * @param columns those of the parent that the key refers to
   */
  public record Cascade(Relation parent, List<String> columns, boolean onDelete, boolean onUpdate) {
    /** Whether this change of the parent can have set it off. */
    public boolean firesOn(Change change) {
      Map<String, @Nullable Object> before = change.before();
      Map<String, @Nullable Object> after = change.after();
      if (before == null) {
        return false;
      } else if (after == null) {
        return onDelete || onUpdate; // The connector reports a new primary key as a delete too.
      }
      return onUpdate
          && columns.stream()
              .anyMatch(each -> !Objects.deepEquals(before.get(each), after.get(each)));
    }
  }

  /**
   * The column that SQL spells so.
   *
   * @throws Obstacle if there is none
   */
  public Column column(String spelled) {
    String wanted = String.join(".", Names.parse(spelled, true));
    return Stream.concat(
            columns.stream().filter(each -> each.name().equals(wanted)),
            columns.stream().filter(each -> each.name().equalsIgnoreCase(wanted)))
        .findFirst()
        .orElseThrow(
            () ->
                new Obstacle(
                    "The table %s has no column %s.".formatted(name, spelled.strip()),
                    "Choose from %s.".formatted(columns.stream().map(Column::name).toList())));
  }
}
