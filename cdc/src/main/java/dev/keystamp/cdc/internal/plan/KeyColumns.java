package dev.keystamp.cdc.internal.plan;

import dev.keystamp.cdc.internal.db.Column;
import dev.keystamp.cdc.internal.db.Obstacle;
import dev.keystamp.cdc.internal.db.Table;
import dev.keystamp.spi.follow.Dependency;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.follow.KeyPattern.Hole;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The columns that make up a key.
 *
 * @param fields for each column, the name of the key's field that holds it
 */
record KeyColumns(String cache, Table table, List<Column> columns, List<String> fields) {
  private static final Pattern WITH_FIELD =
      Pattern.compile("(?s)(\\p{javaJavaIdentifierPart}+)\\s*=(.+)");

  static KeyColumns of(String cache, Dependency dependency, Table table) {
    if (dependency.columns().isEmpty()) {
      if (table.primaryKey().isEmpty()) {
        throw new Obstacle(
            "The table %s of the cache '%s' has no primary key.".formatted(table.name(), cache),
            "Name the key's columns in keystamp.cache.%s.key-columns.".formatted(cache));
      }
      List<Column> key = table.primaryKey();
      return new KeyColumns(cache, table, key, key.stream().map(Column::name).toList());
    }
    List<Column> columns = new ArrayList<>();
    List<String> fields = new ArrayList<>();
    for (String each : dependency.columns()) {
      Matcher named = WITH_FIELD.matcher(each);
      Column column = table.column(named.matches() ? named.group(2) : each);
      columns.add(column);
      fields.add(named.matches() ? named.group(1) : column.name());
    }
    return new KeyColumns(cache, table, columns, fields);
  }

  /** The column for each hole: by name for the fields of a class, and otherwise in order. */
  List<Column> fitTo(KeyPattern pattern) {
    List<Hole> holes = pattern.holes();
    if (holes.size() != columns.size()) {
      throw misfit(pattern, "it has %s values".formatted(holes.size()));
    }
    boolean byName = holes.size() > 1 && holes.stream().noneMatch(hole -> hole.field().isEmpty());
    List<String> plain = fields.stream().map(KeyColumns::plain).toList();
    List<Column> fitted = new ArrayList<>();
    for (Hole hole : holes) {
      int at = byName ? plain.indexOf(plain(hole.field())) : fitted.size();
      if (at < 0 || fitted.contains(columns.get(at))) {
        throw misfit(pattern, "no column is named like its field " + hole.field());
      }
      Column column = columns.get(at);
      if (!KeyValues.converts(column.type(), hole.kind())) {
        throw misfit(pattern, "%s cannot be turned into %s".formatted(column.name(), hole.kind()));
      }
      fitted.add(column);
    }
    return fitted;
  }

  private static String plain(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  private Obstacle misfit(KeyPattern pattern, String why) {
    return new Obstacle(
        "A key of the cache '%s' that looks like %s cannot be made from %s: %s."
            .formatted(cache, pattern.template(), this, why),
        "Name its columns in keystamp.cache.%s.%s, each as column or field=column, or name the table in cleared-by."
            .formatted(cache, pattern.index().isEmpty() ? "key-columns" : "index-columns"));
  }

  @Override
  public String toString() {
    return columns.stream()
        .map(Column::name)
        .collect(Collectors.joining(", ", table.name() + " (", ")"));
  }
}
