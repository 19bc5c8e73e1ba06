package dev.keystamp.cdc.internal.db;

import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The feed's publication in PostgreSQL. It holds only followed tables, and none without a replica
 * identity, since the server would refuse the updates of such a table.
 */
final class Publication {
  private static final Logger LOG = LoggerFactory.getLogger(Publication.class);

  /** A wait for a lock holds up the feed, so a statement that failed is not repeated at once. */
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

  private final Sql sql;
  private final String name;
  private final Map<String, Obstacle> failed = new HashMap<>();
  private long failedAt;

  Publication(Sql sql, String name) {
    this.sql = sql;
    this.name = name;
  }

  String name() {
    return name;
  }

  void check(Checklist list, String user) throws SQLException {
    String fit =
        sql.text(
            """
            select (pubinsert and pubupdate and pubdelete and pubtruncate and not puballtables)::text
            from pg_publication where pubname = ?
            """,
            name);
    list.require(
        !fit.equals("false"),
        "The publication %s must have single tables, and all kinds of changes.".formatted(name),
        "Run: DROP PUBLICATION %1$s; CREATE PUBLICATION %1$s;".formatted(name));
    list.require(
        !fit.isEmpty()
            || sql.text("select has_database_privilege(current_database(), 'create')::text")
                .equals("true"),
        "The user %s may not create the publication %s.".formatted(user, name),
        "Run, as the owner of the database: CREATE PUBLICATION %s;".formatted(name));
  }

  /** Whether the user owns it, or will. */
  boolean isOurs() throws SQLException {
    return !sql.text(
            "select pg_has_role(pubowner, 'usage')::text from pg_publication where pubname = ?",
            name)
        .equals("false");
  }

  Obstacle needsAnother(Relation relation) {
    return new Obstacle(
        "The follower's user may not publish the table %s.".formatted(Names.quote(relation, "\"")),
        "Run, as the owner of the table and of the publication: %s;"
            .formatted(change("ADD", relation)));
  }

  /** Throws an {@link Obstacle} if the server refuses. */
  void add(Relation relation) throws SQLException {
    if (sql.text("select 1 from pg_publication where pubname = ?", name).isEmpty()) {
      run("CREATE PUBLICATION " + name);
    }
    run(change("ADD", relation));
  }

  /**
   * Takes out the tables whose updates it would break, and those that are not needed, unless
   * somebody else would have to put them back.
   */
  void keepOnly(Set<Relation> needed) throws SQLException {
    List<Relation> removable =
        sql.list(
            """
            select s.nspname, c.relname from pg_publication p
            join pg_publication_rel member on member.prpubid = p.oid
            join pg_class c on c.oid = member.prrelid join pg_namespace s on s.oid = c.relnamespace
            where p.pubname = ? and pg_has_role(p.pubowner, 'usage')
              and (pg_has_role(c.relowner, 'usage') or not %s)
            """
                .formatted(PostgresCatalog.HAS_IDENTITY),
            row -> new Relation(row.getString(1), row.getString(2)),
            name);
    for (Relation each : removable) {
      try {
        if (!needed.contains(each)) {
          run(change("DROP", each));
        }
      } catch (Obstacle e) {
        LOG.debug("A table stays published for now", e);
      }
    }
  }

  private String change(String verb, Relation relation) {
    return "ALTER PUBLICATION %s %s TABLE ONLY %s"
        .formatted(name, verb, Names.quote(relation, "\""));
  }

  /** The timeout is just above the second after which autovacuum gives way. */
  private void run(String statement) throws SQLException {
    if (System.nanoTime() - failedAt > RETRY_PAUSE.toNanos()) {
      failed.clear();
    }
    Obstacle earlier = failed.get(statement);
    if (earlier != null) {
      throw earlier;
    }
    try {
      sql.execute("set lock_timeout = 1200; set synchronous_commit = local; " + statement);
    } catch (SQLException e) {
      sql.requireSurvived(e);
      Obstacle obstacle =
          new Obstacle(
              "The follower cannot change its publication: " + Obstacle.wordsOf(e),
              "It will try again. Or run: %s;".formatted(statement));
      failed.put(statement, obstacle);
      failedAt = System.nanoTime();
      throw obstacle;
    }
  }
}
