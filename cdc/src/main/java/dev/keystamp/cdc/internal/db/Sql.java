package dev.keystamp.cdc.internal.db;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

/** The leader's own connection, which commits each statement. */
final class Sql implements AutoCloseable {
  /** A leader that is cut off must resign in time for another to take over within the bound. */
  static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** Reads one row. */
  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Connection connection;

  Sql(Address address) throws SQLException {
    boolean postgres = address.product() == Address.Product.POSTGRESQL;
    String timeout = Long.toString(postgres ? TIMEOUT.toSeconds() : TIMEOUT.toMillis());
    Properties options = new Properties();
    options.putAll(Map.of("connectTimeout", timeout, "socketTimeout", timeout));
    options.putAll(address.options());
    options.putAll(Map.of("user", address.user(), "password", address.password()));
    if (postgres) {
      options.put("PGDBNAME", address.database());
    } else {
      options.put(
          address.product() == Address.Product.MYSQL ? "dbname" : "database", address.database());
    }
    String scheme = address.product().name().toLowerCase(Locale.ROOT);
    connection =
        driverOf(address.product()).connect("jdbc:%s://%s/".formatted(scheme, address), options);
  }

  /** DriverManager sees only the drivers of this class's own loader. */
  private static Driver driverOf(Address.Product product) throws SQLException {
    try {
      return product.load(product.driver).asSubclass(Driver.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  <T> List<T> list(String query, Row<T> reader, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<T> all = new ArrayList<>();
      if (statement.execute()) {
        try (ResultSet rows = statement.getResultSet()) {
          while (rows.next()) {
            all.add(reader.read(rows));
          }
        }
      }
      return all;
    }
  }

  /** The first column, with an empty text for null. */
  List<String> texts(String query, Object... parameters) throws SQLException {
    return list(query, row -> Objects.toString(row.getString(1), ""), parameters);
  }

  /** The first value, or an empty text. */
  String text(String query, Object... parameters) throws SQLException {
    return texts(query, parameters).stream().findFirst().orElse("");
  }

  /** The rows of two columns, as names in lower case with their values. */
  Map<String, String> pairs(String query) throws SQLException {
    Map<String, String> pairs = new HashMap<>();
    list(query, row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")))
        .forEach(each -> pairs.put(each.getKey().toLowerCase(Locale.ROOT), each.getValue()));
    return pairs;
  }

  /** Runs a statement in which a question mark is no parameter. */
  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  void waitAtMost(Duration timeout) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
  }

  /** Throws the failure again if it has cost the connection, and is not just a refusal. */
  void requireSurvived(SQLException failure) throws SQLException {
    if (connection.isClosed()) {
      throw failure;
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
