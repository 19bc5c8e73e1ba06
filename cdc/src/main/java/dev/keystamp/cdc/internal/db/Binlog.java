package dev.keystamp.cdc.internal.db;

import static java.util.Objects.requireNonNull;

import dev.keystamp.spi.inspect.Finding;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * MariaDB or MySQL, through the binary log. The server keeps nothing for a reader, and heartbeats
 * are the updates of one row.
 */
final class Binlog implements Server {
  private static final String HEARTBEATS = "keystamp_heartbeat";
  private static final String CREATE =
      "CREATE TABLE IF NOT EXISTS %s (feed VARCHAR(32) PRIMARY KEY, beat VARCHAR(36) NOT NULL)";
  private static final int NO_SUCH_TABLE = 1146;

  /** The time of the server's start is worked out from two clocks that count seconds. */
  private static final int START_TOLERANCE_SECONDS = 1;

  /**
   * A point between two transactions.
   *
   * @param started when the server started. A crash can take back what readers have seen.
   */
  private record Place(long started, long offset, String file) {
    static Optional<Place> parse(String text) {
      Matcher parts = Pattern.compile("(\\d+) (\\d+) (.+)").matcher(text);
      return parts.matches()
          ? Optional.of(
              new Place(
                  Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), parts.group(3)))
          : Optional.empty();
    }

    String text() {
      return started + " " + offset + " " + file;
    }
  }

  private final Address address;
  private final Sql sql;
  private final String name;
  private final Relation heartbeats;
  private final BinlogCatalog catalog;
  private final boolean mariaDb;
  private String statusQuery = "show master status";
  private long started;

  Binlog(Address address, Sql sql, String name) {
    this.address = address;
    this.sql = sql;
    this.name = name;
    this.heartbeats = new Relation(address.database(), HEARTBEATS);
    this.catalog = new BinlogCatalog(sql, address.database());
    this.mariaDb = address.product() == Address.Product.MARIADB;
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
            show global variables where variable_name in ('version', 'log_bin', 'binlog_format',
              'binlog_row_image', 'log_bin_compress', 'binlog_order_commits', 'read_only')
            """);
    String version = is.getOrDefault("version", "");
    if (!mariaDb && !version.matches("(5|8\\.[01])\\..*|.*MariaDB.*")) {
      statusQuery = "show binary log status";
    }
    Checklist list = new Checklist();
    list.require(
        version.contains("MariaDB") == mariaDb,
        "keystamp.follow.url is for another product than this server, %s.".formatted(version),
        "Start it with jdbc:%s:, and use that connector.".formatted(mariaDb ? "mysql" : "mariadb"));
    list.require(
        Stream.of("useSSL", "useSsl", "requireSSL")
                .noneMatch(old -> "true".equalsIgnoreCase(address.options().get(old)))
            || address.options().containsKey("sslMode"),
        "keystamp.follow.url asks for TLS in a way that the connector would not heed.",
        "Use the option sslMode.");
    list.require(
        "ON".equals(is.get("log_bin")),
        "The server writes no binary log.",
        "Put log_bin and a server_id into its option file, and restart it.");
    new TreeMap<>(
            Map.of(
                "binlog_format", "ROW",
                "binlog_row_image", "FULL",
                "log_bin_compress", "OFF",
                "binlog_order_commits", "ON"))
        .forEach(
            (variable, wanted) ->
                list.require(
                    is.getOrDefault(variable, wanted).equals(wanted),
                    "The server's %s is %s.".formatted(variable, is.get(variable)),
                    "Run, and put into its option file: SET GLOBAL %s = %s; Then let all writers reconnect."
                        .formatted(variable, wanted)));
    list.require(
        "OFF".equals(is.get("read_only")),
        "keystamp.follow.url leads to a server that is read-only.",
        "Give it the address of the primary.");
    checkRights(list);
    return list.findings();
  }

  /** Rights can come through roles and patterns, so they are tried where that changes nothing. */
  private void checkRights(Checklist list) throws SQLException {
    String account = sql.text("select current_user()");
    int at = account.lastIndexOf('@');
    String user =
        Names.quote(account.substring(0, at), "`")
            + "@"
            + Names.quote(account.substring(at + 1), "`");
    boolean replicates =
        sql.texts("show grants").stream()
            .anyMatch(
                grant ->
                    grant.matches(
                        "GRANT .*(ALL PRIVILEGES|REPLICATION (SLAVE|REPLICA)\\b).* ON \\*\\.\\* .*"));
    list.require(
        replicates && refusalOf(statusQuery) == 0 && refusalOf("xa recover") == 0,
        "The user %s may not read the log.".formatted(user),
        "Run: GRANT REPLICATION SLAVE, REPLICATION CLIENT%s ON *.* TO %s;"
            .formatted(mariaDb ? "" : ", XA_RECOVER_ADMIN", user));
    String table = Names.quote(heartbeats, "`");
    int refusal = refusalOf("explain update %s set beat = beat where false".formatted(table));
    list.require(
        refusal == 0 || refusal == NO_SUCH_TABLE,
        "The user %s may not write heartbeats.".formatted(user),
        "Run: %s; GRANT SELECT, INSERT, UPDATE ON %s TO %s;"
            .formatted(CREATE.formatted(table), table, user));
  }

  /** The server's code for why it refuses a statement, or 0. */
  private int refusalOf(String statement) throws SQLException {
    try {
      sql.execute(statement);
      return 0;
    } catch (SQLException e) {
      sql.requireSurvived(e);
      return e.getErrorCode();
    }
  }

  @Override
  public Tables describe(Set<String> names) throws SQLException {
    return catalog.describe(names);
  }

  @Override
  public Tables prepare(Set<String> names) throws SQLException {
    return catalog.describe(names);
  }

  @Override
  public void forgetDefinitions() {
    catalog.forget();
  }

  @Override
  public Opening open(String text, Columns read) throws SQLException {
    Map<String, String> settings = address.connectorSettings();
    String create = CREATE.formatted(Names.quote(heartbeats, "`"));
    if (refusalOf("select 1 from %s where false".formatted(HEARTBEATS)) != 0
        && refusalOf(create) != 0) {
      throw new Obstacle(
          "The follower may not create its table of heartbeats.", "Run: " + create + ";");
    }
    String uptime = sql.pairs("show global status like 'Uptime'").getOrDefault("uptime", "0");
    started = Long.parseLong(sql.text("select unix_timestamp()")) - Long.parseLong(uptime);
    List<String> files = sql.texts("show binary logs");
    Place place =
        Place.parse(text)
            .filter(old -> Math.abs(old.started() - started) <= START_TOLERANCE_SECONDS)
            .filter(old -> files.contains(old.file()))
            .orElse(end());
    catalog.watch(read);
    String tls = address.options().get("sslMode");
    if (tls != null) {
      settings.put("database.ssl.mode", tls.toLowerCase(Locale.ROOT));
    }
    settings.putAll(
        Map.of(
            "database.server.id",
                Integer.toString(ThreadLocalRandom.current().nextInt(1 << 20, 1 << 30)),
            // Reads the tables' definitions as they are now, locks nothing, and starts at the
            // offset.
            "snapshot.mode", "recovery",
            "snapshot.locking.mode", "none",
            "gtid.ignore.on.recovery", "true",
            "schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory",
            "schema.history.internal.store.only.captured.tables.ddl", "true",
            "bigint.unsigned.handling.mode", "precise",
            "enable.time.adjuster", "false",
            "connect.keep.alive", "false"));
    Columns columns = new Columns();
    columns.add(heartbeats, "feed");
    columns.add(heartbeats, "beat");
    return new Opening(
        settings, Map.of("file", place.file(), "pos", Long.toString(place.offset())), columns);
  }

  private Place end() throws SQLException {
    return sql.list(statusQuery, row -> new Place(started, row.getLong(2), row.getString(1)))
        .get(0);
  }

  /** The log has all tables, and a transaction enters it whole. */
  @Override
  public boolean settled(List<Table> tables) {
    return true;
  }

  @Override
  public String beat(String heartbeat) throws SQLException {
    Place before = end();
    write(heartbeat);
    return before.text();
  }

  private void write(String heartbeat) throws SQLException {
    sql.text(
        "insert into " + HEARTBEATS + " values (?, ?) on duplicate key update beat = ?",
        name,
        heartbeat,
        heartbeat);
  }

  @Override
  public Optional<String> heartbeatIn(Change change) {
    if (!change.relation().equals(heartbeats)) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> row = change.after();
    return Optional.of(
        row != null && name.equals(row.get("feed")) ? String.valueOf(row.get("beat")) : "");
  }

  @Override
  public long commitOf(Map<String, @Nullable Object> source) {
    return ordinal(String.valueOf(source.get("file")), (Long) requireNonNull(source.get("pos")));
  }

  private static long ordinal(String file, long offset) {
    return (Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << 32) + offset;
  }

  /**
   * An XA transaction is logged when it is prepared, and the connector does not say which changes
   * are of one. So all that are prepared now have to end.
   */
  @Override
  public Visibility visibilityOf(List<Change> changes) {
    long last = changes.stream().mapToLong(Change::commit).max().orElse(0);
    return new Visibility() {
      private @Nullable Set<String> prepared;

      @Override
      public boolean reached() throws SQLException {
        if (prepared == null && !hasCommitted(last)) {
          return false;
        }
        List<String> now = sql.list("xa recover", row -> Arrays.toString(row.getBytes("data")));
        if (prepared == null) {
          prepared = new HashSet<>(now);
        }
        prepared.retainAll(now);
        return prepared.isEmpty();
      }
    };
  }

  /**
   * Transactions become visible in the order of the log. MariaDB tells how far that has come. In
   * MySQL, a commit of the follower's own returns only after all that are before it.
   */
  private boolean hasCommitted(long ordinal) throws SQLException {
    if (!mariaDb) {
      write(UUID.randomUUID().toString());
      return true;
    }
    Map<String, String> status = sql.pairs("show status like 'binlog\\_snapshot\\_%'");
    return ordinal(
            requireNonNull(status.get("binlog_snapshot_file")),
            Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))))
        > ordinal;
  }

  @Override
  public String silenceAdvice() {
    return "Look for a huge transaction, and whether binlog_do_db or binlog_ignore_db leaves the database out.";
  }

  @Override
  public void release() {
    catalog.watch(new Columns()); // The binary log expires by the server's own settings.
  }

  @Override
  public void close() throws SQLException {
    sql.close();
  }
}
