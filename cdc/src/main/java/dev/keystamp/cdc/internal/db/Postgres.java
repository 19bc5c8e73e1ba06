package dev.keystamp.cdc.internal.db;

import static java.util.Objects.requireNonNull;

import dev.keystamp.spi.inspect.Finding;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL, through a publication and a slot. The slot outlives its leader, so that the next can
 * go on from it. It is therefore made only on a server that limits what a slot may keep.
 */
final class Postgres implements Server {
  private static final Duration SLOT_TIMEOUT = Duration.ofSeconds(30);
  private static final String RESTART = " Then restart the server.";
  private static final String RELOAD = " SELECT pg_reload_conf();";

  /** A writer holds this lock until others can see its commit. A prepared one has no process. */
  private static final String WRITERS =
      """
      select case when pid is null then 'prepared' else virtualtransaction end from pg_locks
      where mode = 'RowExclusiveLock'
        and database = (select oid from pg_database where datname = current_database())
        and relation in (
          select c.oid from unnest(?::text[], ?::text[]) wanted(space, name)
          join pg_namespace s on s.nspname = wanted.space
          join pg_class c on c.relnamespace = s.oid and c.relname = wanted.name)
      """;

  private final Address address;
  private final Sql sql;
  private final String name;
  private final Publication publication;
  private final PostgresCatalog catalog;

  /** For a table's mark, those who were writing it when it was first asked about, and still are. */
  private final Map<String, Set<String>> earlyWriters = new HashMap<>();

  Postgres(Address address, Sql sql, String name) {
    this.address = address;
    this.sql = sql;
    this.name = name;
    this.publication = new Publication(sql, name);
    this.catalog = new PostgresCatalog(sql, publication);
  }

  @Override
  public String feedName() {
    return name;
  }

  @Override
  public List<Finding> check() throws SQLException {
    Map<String, String> is =
        sql.pairs(
            """
            select name, setting from pg_settings where name in ('server_version_num', 'wal_level',
              'max_slot_wal_keep_size', 'synchronous_standby_names', 'max_replication_slots')
            union all select 'standby', pg_is_in_recovery()::text
            union all select 'user', quote_ident(current_user)
            union all select 'replicates', (rolsuper or rolreplication or exists (
                select from pg_roles r
                where r.rolname = 'rds_replication' and pg_has_role(r.oid, 'member')))::text
              from pg_roles where rolname = current_user
            """);
    int slots = Integer.parseInt(is.getOrDefault("max_replication_slots", "0"));
    String others =
        sql.text("select count(*) from pg_replication_slots where slot_name <> ?", name);
    Checklist list = new Checklist();
    list.require(
        Integer.parseInt(is.getOrDefault("server_version_num", "0")) >= 140000,
        "This PostgreSQL cannot send heartbeats through its log.",
        "Use version 14 or later.");
    list.require(
        "false".equals(is.get("standby")),
        "keystamp.follow.url leads to a standby.",
        "Give it the address of the primary.");
    list.require(
        "logical".equals(is.get("wal_level")),
        "PostgreSQL's wal_level is %s.".formatted(is.get("wal_level")),
        "Run: ALTER SYSTEM SET wal_level = logical;" + RESTART);
    list.require(
        !"-1".equals(is.get("max_slot_wal_keep_size")),
        "PostgreSQL's max_slot_wal_keep_size is unlimited, so an abandoned slot could fill its disk.",
        "Run, with a size that the disk can spare: ALTER SYSTEM SET max_slot_wal_keep_size = '4GB';"
            + RELOAD);
    list.require(
        !is.getOrDefault("synchronous_standby_names", "").contains("*"),
        "PostgreSQL's synchronous_standby_names has a *, so commits could wait for the follower.",
        "Name the standbys: ALTER SYSTEM SET synchronous_standby_names = '<names>';" + RELOAD);
    list.require(
        "true".equals(is.get("replicates")),
        "The user %s may not read the log.".formatted(is.get("user")),
        "Run: ALTER ROLE %s REPLICATION;".formatted(is.get("user")));
    list.require(
        Integer.parseInt(others) < slots,
        "PostgreSQL has no free replication slot.",
        "Run: ALTER SYSTEM SET max_replication_slots = %s;".formatted(slots + 4) + RESTART);
    publication.check(list, is.getOrDefault("user", ""));
    return list.findings();
  }

  @Override
  public Tables describe(Set<String> names) throws SQLException {
    return catalog.describe(names);
  }

  @Override
  public Tables prepare(Set<String> names) throws SQLException {
    return catalog.prepare(names);
  }

  @Override
  public void forgetDefinitions() {
    // The log never reports DDL, so the catalog is read for each plan.
  }

  /** The place is the time of the server's start: a crash can take back what readers have seen. */
  @Override
  public Opening open(String place, Columns read) throws SQLException {
    Map<String, String> settings = address.connectorSettings();
    boolean resumes =
        !sql.text(
                """
                select 1 from pg_replication_slots where slot_name = ? and wal_status <> 'lost'
                  and extract(epoch from pg_postmaster_start_time())::text = ?
                """,
                name,
                place)
            .isEmpty();
    if (resumes) {
      evictReader();
    } else {
      release();
      createSlot();
    }
    earlyWriters.clear();
    settings.putAll(
        Map.of(
            "database.dbname", address.database(),
            "plugin.name", "pgoutput",
            "slot.name", name,
            "slot.max.retries", "0",
            "publication.name", name,
            "publication.autocreate.mode", "disabled",
            // The modes with a name start at the end of the log, and not where the slot stands.
            "snapshot.mode", "configuration_based",
            "snapshot.mode.configuration.based.start.stream", "true"));
    return new Opening(settings, Map.of(), new Columns());
  }

  /** The server waits for the transactions that are writing. They do not wait for it. */
  private void createSlot() throws SQLException {
    sql.waitAtMost(SLOT_TIMEOUT.plus(Sql.TIMEOUT));
    sql.execute("set lock_timeout = 0; set statement_timeout = " + SLOT_TIMEOUT.toMillis());
    try {
      sql.text("select pg_create_logical_replication_slot(?, 'pgoutput')", name);
    } catch (SQLException e) {
      if ("57014".equals(e.getSQLState())) {
        throw new Obstacle(
            "PostgreSQL cannot make the follower's slot while an older transaction is open.",
            "Wait for it, or find it: SELECT * FROM pg_stat_activity WHERE backend_xid IS NOT NULL;");
      }
      throw e;
    }
    sql.waitAtMost(Sql.TIMEOUT);
  }

  /** A former leader that is paused or cut off still has the slot. */
  private void evictReader() throws SQLException {
    String holder = "from pg_replication_slots where slot_name = ? and active";
    long deadline = System.nanoTime() + Sql.TIMEOUT.toNanos();
    while (!sql.texts("select pg_terminate_backend(active_pid) " + holder, name).isEmpty()) {
      if (System.nanoTime() - deadline > 0) {
        throw new Obstacle(
            "Another process holds the slot %s.".formatted(name),
            "Give applications that share a database but not a Redis different prefixes.");
      }
      sql.text("select pg_sleep(0.01)");
    }
  }

  /**
   * The log lacks what a transaction wrote before its table was published, however late it commits.
   * It also lacks a commit from before the slot was made, which may not be visible yet.
   */
  @Override
  public boolean settled(List<Table> tables) throws SQLException {
    boolean settled = true;
    for (Table table : tables) {
      Set<String> early = earlyWriters.get(table.mark());
      if (early == null) {
        early = new HashSet<>(writersOf(table));
        earlyWriters.put(table.mark(), early);
      } else if (!early.isEmpty()) {
        List<String> writers = writersOf(table);
        if (!writers.contains("prepared")) {
          early.retainAll(writers);
        }
      }
      settled &= early.isEmpty();
    }
    return settled;
  }

  private List<String> writersOf(Table table) throws SQLException {
    return sql.texts(
        WRITERS,
        table.relations().stream().map(Relation::schema).toArray(String[]::new),
        table.relations().stream().map(Relation::name).toArray(String[]::new));
  }

  /** Only what has been flushed is sent, and no standby needs to have a heartbeat. */
  @Override
  public String beat(String heartbeat) throws SQLException {
    return sql.text(
        """
        select extract(epoch from pg_postmaster_start_time())::text,
          set_config('synchronous_commit', 'local', false), pg_logical_emit_message(true, ?, ?::text)
        """,
        name,
        heartbeat);
  }

  @Override
  public Optional<String> heartbeatIn(Change change) {
    return Optional.empty();
  }

  @Override
  public long commitOf(Map<String, @Nullable Object> source) {
    return (Long) requireNonNull(source.get("txId"));
  }

  @Override
  public Visibility visibilityOf(List<Change> changes) {
    return () -> {
      Snapshot snapshot = Snapshot.parse(sql.text("select pg_current_snapshot()::text"));
      return changes.stream().allMatch(change -> snapshot.shows(change.commit()));
    };
  }

  @Override
  public String silenceAdvice() {
    return "Look for a huge transaction, and at pg_stat_replication.";
  }

  @Override
  public void release() throws SQLException {
    String slot = "from pg_replication_slots where slot_name = ?";
    try {
      if (!sql.texts("select 1 " + slot, name).isEmpty()) {
        evictReader();
        sql.text("select pg_drop_replication_slot(slot_name) " + slot, name);
      }
    } catch (SQLException e) {
      sql.requireSurvived(e);
      throw new Obstacle(
          "The follower cannot drop its slot: " + Obstacle.wordsOf(e),
          "Give its user REPLICATION, or run: SELECT pg_drop_replication_slot('%s');"
              .formatted(name));
    }
  }

  @Override
  public void close() throws SQLException {
    sql.close();
  }
}
