package dev.keystamp.cdc.internal.db;

import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Looks PostgreSQL's tables up. Partitions are published one by one, because the log would not
 * report the {@code TRUNCATE} of a partition through its parent.
 */
final class PostgresCatalog {
  private static final String IDENTITY_INDEX =
      """
      select from pg_index i where i.indrelid = c.oid and i.indimmediate and i.indisvalid and
        case c.relreplident when 'd' then i.indisprimary when 'i' then i.indisreplident end
      """;

  /** A condition on the row {@code c} of {@code pg_class}. */
  static final String HAS_IDENTITY = "(c.relreplident = 'f' or exists (" + IDENTITY_INDEX + "))";

  /** A column's {@code xmin} changes with any DDL on it, also one that rewrites its values. */
  private static final String QUERY =
      """
      with recursive tree(wanted, top, rel) as (
        select w.n, true, c.oid from unnest(?::text[], ?::text[]) with ordinality w(space, name, n)
        join pg_class c on c.relname = w.name::name join pg_namespace s on s.oid = c.relnamespace
        where case w.space when '' then pg_table_is_visible(c.oid) else s.nspname = w.space end
        union select wanted, false, inhrelid from tree join pg_inherits on inhparent = rel)
      select wanted, s.nspname, c.relname, c.relkind = 'p' as divided,
        c.relkind = 'r' and c.relpersistence = 'p' as logged, %1$s as identified,
        pg_has_role(c.relowner, 'usage') as owned, member.oid is not null as published,
        concat_ws(' ', c.oid, member.oid, c.relreplident, a.versions) as mark,
        a.names, a.types, a.required, a.old, a.caseless, array(
          select attname::text from pg_index i, unnest(i.indkey) with ordinality k(number, n)
          join pg_attribute on attrelid = c.oid and attnum = k.number
          where i.indrelid = c.oid and i.indisprimary and k.n <= i.indnkeyatts order by k.n) as key
      from tree join pg_class c on c.oid = rel join pg_namespace s on s.oid = c.relnamespace
      left join pg_publication_rel member on member.prrelid = c.oid
        and member.prpubid = (select oid from pg_publication where pubname = ?),
      lateral (
        select string_agg(a.xmin::text, ' ' order by attnum) as versions,
          array_agg(attname::text order by attnum) as names,
          array_agg(case when attgenerated <> '' then '' when t.typtype = 'e' then 'enum'
            else coalesce(base.typname, t.typname)::text end order by attnum) as types,
          array_agg(attname::text) filter (where attnotnull) as required,
          array_agg(attname::text) filter (where c.relreplident = 'f'
            or exists (%2$s and attnum = any ((i.indkey::int2[])[0:i.indnkeyatts - 1]))) as old,
          array_agg(attname::text) filter (where t.typname = 'citext' or not (
            select collisdeterministic from pg_collation where oid = attcollation)) as caseless
        from pg_attribute a join pg_type t on t.oid = atttypid
        left join pg_type base on base.oid = t.typbasetype
        where attrelid = c.oid and attnum > 0 and not attisdropped) a
      order by wanted, top desc, c.oid
      """
          .formatted(HAS_IDENTITY, IDENTITY_INDEX);

  /**
   * A table that was asked for, or one of its partitions and heirs.
   *
   * @param divided whether it only stands for its partitions
   */
  private record Part(
      int wanted,
      Relation relation,
      boolean divided,
      boolean logged,
      boolean identified,
      boolean owned,
      boolean published,
      String mark,
      List<Column> columns,
      List<String> key) {
    String name() {
      return Names.quote(relation, "\"");
    }
  }

  private final Sql sql;
  private final Publication publication;

  PostgresCatalog(Sql sql, Publication publication) {
    this.sql = sql;
    this.publication = publication;
  }

  Tables describe(Set<String> names) throws SQLException {
    Tables tables = new Tables();
    for (Map.Entry<String, List<Part>> each : read(names).entrySet()) {
      tables.add(each.getKey(), () -> tableOf(each.getKey(), each.getValue()));
    }
    return tables;
  }

  Tables prepare(Set<String> names) throws SQLException {
    Tables tables = new Tables();
    Set<Relation> needed = new HashSet<>();
    for (Map.Entry<String, List<Part>> each : read(names).entrySet()) {
      tables.add(
          each.getKey(),
          () -> {
            Table table = tableOf(each.getKey(), each.getValue());
            needed.addAll(table.relations());
            return unpublished(each.getValue()).isEmpty() ? table : publish(each.getKey());
          });
    }
    publication.keepOnly(needed);
    return tables;
  }

  /** Another name for the same table may just have published it, so it is read again. */
  private Table publish(String name) throws SQLException {
    for (Part part : unpublished(read(name))) {
      publication.add(part.relation());
    }
    return tableOf(name, read(name));
  }

  private static List<Part> unpublished(List<Part> parts) {
    return parts.stream().filter(part -> !part.divided() && !part.published()).toList();
  }

  private Table tableOf(String name, List<Part> parts) throws SQLException {
    if (parts.isEmpty() || parts.get(0).columns().isEmpty()) {
      throw Tables.unknown(name);
    }
    List<Part> leaves = parts.stream().filter(part -> !part.divided()).toList();
    for (Part leaf : leaves) {
      if (!leaf.logged()) {
        throw Tables.notLogged(leaf.name());
      } else if (!leaf.identified()) {
        throw new Obstacle(
            "The table %s has no primary key, so its updates would fail if it were published."
                .formatted(leaf.name()),
            "Add one. " + fullIdentity(List.of(leaf)).replace("Run:", "Or run:"));
      } else if (!leaf.published() && !(leaf.owned() && publication.isOurs())) {
        throw publication.needsAnother(leaf.relation());
      }
    }
    Part top = parts.get(0);
    Map<String, Column> columns = new LinkedHashMap<>();
    for (Column each : top.columns()) {
      boolean old =
          leaves.stream()
              .flatMap(leaf -> leaf.columns().stream())
              .noneMatch(other -> other.name().equals(each.name()) && !other.inOldRows());
      columns.put(
          each.name(),
          new Column(each.name(), each.type(), each.nullable(), old, each.ignoresCase()));
    }
    return new Table(
        top.name(),
        leaves.stream().map(Part::relation).toList(),
        List.copyOf(columns.values()),
        top.key().stream().map(each -> requireNonNull(columns.get(each))).toList(),
        List.of(),
        Names.digest(
            parts.stream().map(part -> List.of(part.relation(), part.mark(), part.key())).toList()),
        fullIdentity(leaves));
  }

  private static String fullIdentity(List<Part> leaves) {
    return leaves.stream()
        .map(leaf -> "ALTER TABLE %s REPLICA IDENTITY FULL;".formatted(leaf.name()))
        .collect(Collectors.joining(" ", "Run: ", ""));
  }

  private List<Part> read(String name) throws SQLException {
    return read(Set.of(name)).getOrDefault(name, List.of());
  }

  /** For each name, its table first. */
  private Map<String, List<Part>> read(Set<String> names) throws SQLException {
    List<String> ordered = List.copyOf(names);
    List<Relation> wanted = ordered.stream().map(name -> Names.relation(name, true, "")).toList();
    Map<String, List<Part>> parts = new HashMap<>();
    ordered.forEach(name -> parts.put(name, new ArrayList<>()));
    for (Part part :
        sql.list(
            QUERY,
            PostgresCatalog::partOf,
            wanted.stream().map(Relation::schema).toArray(String[]::new),
            wanted.stream().map(Relation::name).toArray(String[]::new),
            publication.name())) {
      requireNonNull(parts.get(ordered.get(part.wanted() - 1))).add(part);
    }
    return parts;
  }

  private static Part partOf(ResultSet row) throws SQLException {
    List<String> types = list(row, "types");
    List<String> required = list(row, "required");
    List<String> old = list(row, "old");
    List<String> caseless = list(row, "caseless");
    List<Column> columns = new ArrayList<>();
    for (String name : list(row, "names")) {
      columns.add(
          new Column(
              name,
              Column.Type.named(types.get(columns.size())),
              !required.contains(name),
              old.contains(name),
              caseless.contains(name)));
    }
    return new Part(
        row.getInt("wanted"),
        new Relation(row.getString("nspname"), row.getString("relname")),
        row.getBoolean("divided"),
        row.getBoolean("logged"),
        row.getBoolean("identified"),
        row.getBoolean("owned"),
        row.getBoolean("published"),
        row.getString("mark"),
        columns,
        list(row, "key"));
  }

  private static List<String> list(ResultSet row, String column) throws SQLException {
    java.sql.Array array = row.getArray(column);
    return array == null ? List.of() : List.of((String[]) array.getArray());
  }
}
