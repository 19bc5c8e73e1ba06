package dev.keystamp.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One test's database on a {@link DatabaseServer}. It lasts as long as the server does. */
public final class Database {
  /** The login, which may do everything on the server. */
  public static final String USER = "keystamp";

  /** The login's password. */
  public static final String PASSWORD = "keystamp-test";

  private final DatabaseServer server;
  private final String name;

  Database(DatabaseServer server, String name) {
    this.server = server;
    this.name = name;
  }

  /** Returns the server, for a {@link FaultProxy} to stand in front of. */
  public DatabaseServer server() {
    return server;
  }

  /** Returns the database's name. */
  public String name() {
    return name;
  }

  /** Returns the JDBC URL, without the login. */
  public String url() {
    return urlAt(server.port());
  }

  /** Returns the JDBC URL that leads through a proxy in front of the server. */
  public String urlThrough(FaultProxy proxy) {
    return urlAt(proxy.port());
  }

  private String urlAt(int port) {
    return "jdbc:%s://%s:%s/%s"
        .formatted(server.dbms().programs().subprotocol(), Loopback.HOST, port, name);
  }

  /** Opens a connection, for the caller to close. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), USER, PASSWORD);
  }

  /** Runs statements on a connection of their own, and commits each. */
  public void execute(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs a query on a connection of its own, and returns its first column as text. */
  public List<String> column(String query) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String toString() {
    return name + " on " + server;
  }
}
