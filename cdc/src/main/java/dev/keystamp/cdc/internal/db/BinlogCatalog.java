package dev.keystamp.cdc.internal.db;

import dev.keystamp.spi.inspect.Finding;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Looks the tables of MariaDB and MySQL up, and remembers them until the log reports DDL. */
final class BinlogCatalog {
  private static final String OF_TABLE = " where table_schema = ? and table_name = ? ";
  private static final Pattern FOREIGN_KEY =
      Pattern.compile("(?m)^ *CONSTRAINT .* REFERENCES ((?:`(?:[^`]|``)++`\\.?)+) \\((.*)\\)(.*)$");
  private static final Pattern NAME = Pattern.compile("`(?:[^`]|``)++`");

  private final Sql sql;
  private final String database;
  private final Map<String, Table> known = new HashMap<>();
  private final Set<Relation> watched = new HashSet<>();

  BinlogCatalog(Sql sql, String database) {
    this.sql = sql;
    this.database = database;
  }

  /** Notes the tables whose DDL the log reports from now on. No others are remembered. */
  void watch(Columns read) {
    forget();
    watched.clear();
    read.forEach((relation, names) -> watched.add(relation));
  }

  void forget() {
    known.clear();
  }

  Tables describe(Set<String> names) throws SQLException {
    known.keySet().retainAll(names);
    Tables tables = new Tables();
    for (String name : names) {
      tables.add(
          name,
          () -> {
            Table table = known.containsKey(name) ? known.get(name) : read(name);
            if (watched.containsAll(table.relations())) {
              known.put(name, table);
            }
            return table;
          });
    }
    return tables;
  }

  private Table read(String name) throws SQLException {
    Relation asked = Names.relation(name, false, database);
    record Found(Relation relation, String type, String created) {}
    List<Found> found =
        sql.list(
            "select table_schema, table_name, table_type, create_time from information_schema.tables"
                + OF_TABLE,
            row ->
                new Found(
                    new Relation(row.getString(1), row.getString(2)),
                    row.getString(3),
                    String.valueOf(row.getString(4))),
            asked.schema(),
            asked.name());
    if (found.isEmpty()) {
      Finding unknown = Tables.unknown(name).findings().get(0);
      throw new Obstacle(unknown.message(), unknown.advice() + " If it is there: " + grant(asked));
    }
    Relation relation = found.get(0).relation();
    String quoted = Names.quote(relation, "`");
    if (found.get(0).type().contains("VIEW")) {
      throw Tables.notLogged(quoted);
    }
    List<Column> columns =
        sql.list(
            "select column_name, if(column_type = 'bit(1)', column_type, data_type), is_nullable,"
                + " collation_name from information_schema.columns"
                + OF_TABLE
                + "order by ordinal_position",
            row ->
                new Column(
                    row.getString(1),
                    row.getString(2).equals("uuid")
                        ? Column.Type.TRIMMED_UUID
                        : Column.Type.named(row.getString(2)),
                    row.getString(3).equals("YES"),
                    true,
                    !row.getString(2).equals("enum")
                        && String.valueOf(row.getString(4)).endsWith("_ci")),
            relation.schema(),
            relation.name());
    List<Column> key =
        sql
            .texts(
                "select column_name from information_schema.statistics"
                    + OF_TABLE
                    + "and index_name = 'PRIMARY' order by seq_in_index",
                relation.schema(),
                relation.name())
            .stream()
            .flatMap(each -> columns.stream().filter(column -> column.name().equals(each)))
            .toList();
    List<Table.Cascade> cascades = new ArrayList<>();
    addCascades(relation, new HashSet<>(), cascades);
    String mark = Names.digest(List.of(found.get(0), columns, key, cascades));
    return new Table(quoted, List.of(relation), columns, key, cascades, mark, "");
  }

  /**
   * InnoDB carries out the actions of foreign keys below the log, through any number of tables. The
   * definition is read because MariaDB's catalog hides these actions from a user who may only read.
   */
  private void addCascades(Relation child, Set<Relation> seen, List<Table.Cascade> cascades)
      throws SQLException {
    if (!seen.add(child)) {
      return;
    }
    Matcher key = FOREIGN_KEY.matcher(definitionOf(child));
    while (key.find()) {
      boolean onDelete = key.group(3).matches(".*ON DELETE (CASCADE|SET).*");
      boolean onUpdate = key.group(3).matches(".*ON UPDATE (CASCADE|SET).*");
      if (onDelete || onUpdate) {
        Relation parent = Names.relation(key.group(1), false, child.schema());
        List<String> columns =
            NAME.matcher(key.group(2))
                .results()
                .map(each -> Names.parse(each.group(), false).get(0))
                .toList();
        cascades.add(new Table.Cascade(parent, columns, onDelete, onUpdate));
        addCascades(parent, seen, cascades);
      }
    }
  }

  private String definitionOf(Relation relation) throws SQLException {
    String quoted = Names.quote(relation, "`");
    try {
      sql.execute("set sql_mode = '', sql_quote_show_create = 1, lock_wait_timeout = 1");
      return sql.list("show create table " + quoted, row -> row.getString(2)).get(0);
    } catch (SQLException e) {
      sql.requireSurvived(e);
      throw new Obstacle(
          "The follower cannot read the definition of %s: %s"
              .formatted(quoted, Obstacle.wordsOf(e)),
          "Run: " + grant(relation));
    }
  }

  private static String grant(Relation relation) {
    return "GRANT SELECT ON %s TO <the follower's user>;".formatted(Names.quote(relation, "`"));
  }
}
