package dev.keystamp.internal.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The tables that one cache names. Tables and columns are spelled as in SQL.
 *
 * @param off whether {@code table=none} exempts it
 * @param table {@code table}, or empty
 * @param keyColumns {@code key-columns}; none for the primary key
 * @param clearedBy {@code cleared-by}
 * @param indexColumns {@code index-columns}
 * @param maxLag {@code max-lag}
 */
public record FollowSettings(
    boolean off,
    String table,
    List<String> keyColumns,
    List<String> clearedBy,
    List<IndexColumns> indexColumns,
    Duration maxLag) {
  /** The feed reports four times a second, so a shorter bound could never be kept for long. */
  private static final Duration LEAST_LAG = Duration.ofSeconds(1);

  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|`[^`]*`");

  /** The columns of a table that are a key of an index. */
  public record IndexColumns(String index, String table, List<String> columns) {}

  static FollowSettings of(MergedSettings merged) {
    String named = merged.get(Setting.TABLE, String::strip);
    boolean off = named.equalsIgnoreCase("none");
    String table = off ? "" : named;
    if (merged.get(Setting.TABLE, FollowSettings::list).size() > 1) {
      throw merged.get(Setting.TABLE).invalid("name one table, and the others in cleared-by");
    }
    List<String> keyColumns = merged.get(Setting.KEY_COLUMNS, FollowSettings::list);
    if (named.isEmpty() && !keyColumns.isEmpty()) {
      throw merged.get(Setting.KEY_COLUMNS).invalid("it needs table, whose columns these are");
    }
    Duration maxLag = merged.get(Setting.MAX_LAG, Parsers::deadline);
    if (maxLag.compareTo(LEAST_LAG) < 0) {
      throw merged.get(Setting.MAX_LAG).invalid("it must be at least 1s");
    }
    SettingValue indexes = merged.get(Setting.INDEX_COLUMNS);
    return new FollowSettings(
        off,
        table,
        keyColumns,
        merged.get(Setting.CLEARED_BY, FollowSettings::list),
        list(indexes.text()).stream().map(item -> indexColumns(item, table, indexes)).toList(),
        maxLag);
  }

  private static IndexColumns indexColumns(String item, String ownTable, SettingValue setting) {
    String[] sides = item.split("=", 2);
    List<String> columns = new ArrayList<>(sides.length < 2 ? List.of() : split(sides[1], '+'));
    List<String> first = columns.isEmpty() ? List.of() : split(columns.get(0), '.');
    String table =
        first.size() < 2 ? ownTable : String.join(".", first.subList(0, first.size() - 1));
    if (first.isEmpty() || sides[0].isBlank() || table.isEmpty()) {
      throw setting.invalid("expected index=table.column, as in customer=orders.customer_id");
    }
    columns.set(0, first.get(first.size() - 1));
    return new IndexColumns(sides[0].strip(), table, List.copyOf(columns));
  }

  private static List<String> list(String text) {
    return split(text, ',');
  }

  /** Splits at a character wherever it is not inside a quoted name. */
  private static List<String> split(String text, char separator) {
    String masked = QUOTED.matcher(text).replaceAll(name -> "x".repeat(name.group().length()));
    List<String> parts = new ArrayList<>();
    for (int from = 0; from < text.length(); ) {
      int found = masked.indexOf(separator, from);
      int to = found < 0 ? text.length() : found;
      parts.add(text.substring(from, to).strip());
      from = to + 1;
    }
    parts.removeIf(String::isEmpty);
    return List.copyOf(parts);
  }
}
