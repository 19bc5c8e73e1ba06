package dev.keystamp.testkit;

import java.util.List;

/**
 * The database products that the kit can start.
 *
 * <pre>
 * Database database = Dbms.POSTGRESQL.newDatabase();
 * database.execute("create table price (id bigint primary key, cents int)");
 * </pre>
 */
public enum Dbms {
  /** From the PATH, Debian's {@code /usr/lib/postgresql}, or {@code POSTGRES_BIN_DIR}. */
  POSTGRESQL,
  /** From the PATH, {@code /usr/sbin}, or {@code MARIADB_BIN_DIR}. */
  MARIADB;

  /** Returns an empty database on a server that all tests of this JVM share. */
  public Database newDatabase() {
    return SharedDatabaseServers.of(this).newDatabase();
  }

  /**
   * Starts a server of the caller's own, which it may kill or freeze.
   *
   * @param options such as {@code "wal_level=logical"}, or {@code "log-bin=binlog"}
   */
  public DatabaseServer start(String... options) {
    return DatabaseServer.start(this, List.of(options));
  }

  /** Starts a server of the caller's own, which is set up for its log to be followed. */
  public DatabaseServer startWithLog() {
    return switch (this) {
      case POSTGRESQL ->
          start("wal_level=logical", "max_slot_wal_keep_size=64MB", "max_replication_slots=60");
      case MARIADB -> start("log-bin=binlog", "binlog-format=ROW");
    };
  }

  DatabasePrograms programs() {
    return switch (this) {
      case POSTGRESQL -> new PostgresPrograms();
      case MARIADB -> new MariaDbPrograms();
    };
  }
}
