package dev.keystamp.cdc.internal.plan;

import dev.keystamp.cdc.internal.db.Change;
import dev.keystamp.cdc.internal.db.Column;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.follow.KeyPattern.Hole;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Invalidates the keys of one pattern that a row had and has. */
final class KeyMapping implements Rule.Action {
  private final KeyPattern pattern;
  private final List<Hole> holes;
  private final List<Column> columns;
  private final boolean knowsOldRows;

  /** Takes a column for each hole. */
  KeyMapping(KeyPattern pattern, List<Column> columns) {
    this.pattern = pattern;
    this.holes = pattern.holes();
    this.columns = columns;
    this.knowsOldRows = columns.stream().allMatch(Column::inOldRows);
  }

  @Override
  public void note(Change change, Rule.Effects effects) {
    if (knowsOldRows) {
      note(change.before(), effects);
    }
    note(change.after(), effects);
  }

  private void note(@Nullable Map<String, @Nullable Object> row, Rule.Effects effects) {
    if (row == null) {
      return;
    }
    List<List<String>> keys = List.of(List.of());
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Object value = row.get(column.name());
      if (value == null) {
        if (!row.containsKey(column.name()) || !column.nullable()) {
          effects.clear(); // The table has changed, or the connector does not know the type.
        }
        return;
      }
      try {
        keys = extended(keys, KeyValues.texts(value, column.type(), holes.get(i).kind()));
      } catch (IllegalArgumentException e) {
        effects.clear();
        return;
      }
    }
    keys.forEach(values -> effects.invalidate(pattern, values));
  }

  /** Each of the beginnings, followed by each of the texts. */
  private static List<List<String>> extended(List<List<String>> beginnings, List<String> texts) {
    List<List<String>> longer = new ArrayList<>();
    for (List<String> beginning : beginnings) {
      for (String text : texts) {
        List<String> values = new ArrayList<>(beginning);
        values.add(text);
        longer.add(values);
      }
    }
    return longer;
  }
}
