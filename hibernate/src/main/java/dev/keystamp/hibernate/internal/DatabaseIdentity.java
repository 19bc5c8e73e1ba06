package dev.keystamp.hibernate.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.engine.jdbc.connections.spi.JdbcConnectionAccess;
import org.hibernate.engine.jdbc.env.spi.ExtractedDatabaseMetaData;
import org.hibernate.engine.jdbc.spi.JdbcServices;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells databases apart by their name, and by when their tables were made. The host does not count,
 * since servers can reach one database through different proxies.
 *
 * <p>Each value carries the identity, so nothing that Redis could lose stands between a new
 * database and the old one's rows. Keys do not carry it: servers that disagree about it miss each
 * other's entries, but still invalidate them.
 */
final class DatabaseIdentity {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseIdentity.class);
  private static final Pattern IN_MEMORY = Pattern.compile("[:/=]mem(ory)?\\b");
  private static final Pattern EMBEDDED_DIALECT = Pattern.compile("H2|HSQL|Derby|SQLite");

  private static final String OLDEST_RELATION =
      """
      select min(c.oid) || '/' || (select system_identifier from pg_control_system())
      from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where c.relkind = 'r' and n.nspname = coalesce(?, current_schema())""";

  private static final String OLDEST_TABLE =
      """
      select unix_timestamp(min(create_time)) from information_schema.tables
      where table_schema = coalesce(?, database())""";

  /** By product, a query whose answer changes when all tables are made anew, and seldom else. */
  private static final Map<String, String> BIRTH =
      Map.of("PostgreSQL", OLDEST_RELATION, "MariaDB", OLDEST_TABLE, "MySQL", OLDEST_TABLE);

  private record InMemory(String url, String birth) {}

  /** A database in memory lives at least as long as a session factory uses it. */
  private static final Map<SessionFactoryOptions, InMemory> IN_USE = new HashMap<>();

  private DatabaseIdentity() {}

  /** Call this once the schema is in place, and {@link #forget} when the factory has closed. */
  static long of(SessionFactoryImplementor factory) {
    ExtractedDatabaseMetaData connection = factory.getJdbcServices().getExtractedMetaDataSupport();
    SessionFactoryOptions options = factory.getSessionFactoryOptions();
    String parts =
        Arrays.asList(
                connection.getConnectionCatalogName(),
                connection.getConnectionSchemaName(),
                options.getDefaultCatalog(),
                options.getDefaultSchema(),
                mayConnect(factory.getJdbcServices()) ? birth(factory) : "")
            .toString();
    return UUID.nameUUIDFromBytes(parts.getBytes(UTF_8)).getMostSignificantBits();
  }

  static synchronized void forget(SessionFactoryOptions options) {
    IN_USE.remove(options);
  }

  /** Not if Hibernate was told to start without its database, or had to. */
  private static boolean mayConnect(JdbcServices jdbc) {
    ExtractedDatabaseMetaData known = jdbc.getExtractedMetaDataSupport();
    return known.getConnectionCatalogName() != null
        || known.getConnectionSchemaName() != null
        || EMBEDDED_DIALECT.matcher(jdbc.getDialect().getClass().getSimpleName()).lookingAt();
  }

  private static String birth(SessionFactoryImplementor factory) {
    JdbcConnectionAccess connections = factory.getJdbcServices().getBootstrapJdbcConnectionAccess();
    try {
      Connection connection = connections.obtainConnection();
      try {
        return birth(connection, factory.getSessionFactoryOptions());
      } finally {
        connections.releaseConnection(connection);
      }
    } catch (SQLException | RuntimeException e) {
      LOG.info("Cannot tell whether the database's tables are new: {}", e.getMessage());
      return "";
    }
  }

  private static String birth(Connection connection, SessionFactoryOptions options)
      throws SQLException {
    String query = BIRTH.get(connection.getMetaData().getDatabaseProductName());
    if (query == null) {
      String url = String.valueOf(connection.getMetaData().getURL());
      return IN_MEMORY.matcher(url).find() ? birthInMemory(url, options) : "";
    }
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      statement.setString(1, options.getDefaultSchema());
      try (ResultSet row = statement.executeQuery()) {
        return row.next() ? String.valueOf(row.getString(1)) : "";
      }
    } finally {
      if (!connection.getAutoCommit()) {
        connection.rollback();
      }
    }
  }

  private static synchronized String birthInMemory(String url, SessionFactoryOptions options) {
    InMemory database =
        IN_USE.values().stream()
            .filter(other -> other.url.equals(url))
            .findAny()
            .orElseGet(() -> new InMemory(url, UUID.randomUUID().toString()));
    IN_USE.put(options, database);
    return database.birth;
  }
}
