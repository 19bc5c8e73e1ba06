package dev.keystamp.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseServerTest {
  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, wal_level=logical, show wal_level, logical",
    "MARIADB, log-bin=binlog, select @@log_bin, 1"
  })
  void takesOptionsAndKeepsCommitsThroughFaults(
      Dbms dbms, String option, String query, String value) throws SQLException {
    try (DatabaseServer server = dbms.start(option);
        FaultProxy proxy = FaultProxy.start(server)) {
      Database database = server.newDatabase();
      assertThat(database.column(query)).containsExactly(value);
      database.execute("create table price (id int)", "insert into price values (7)");
      assertThatThrownBy(() -> server.newDatabase().column("select id from price"))
          .hasMessageContaining("price");

      try (Connection connection =
          DriverManager.getConnection(
              database.urlThrough(proxy), Database.USER, Database.PASSWORD)) {
        server.freeze();
        server.thaw();
        assertThat(connection.isValid(0)).isTrue();
        assertThat(proxy.openConnections()).isOne();
        server.freeze();
        connection.setNetworkTimeout(Runnable::run, 100);
        assertThatThrownBy(() -> connection.createStatement().execute("select 1"))
            .isInstanceOf(SQLException.class);
      }

      server.kill();
      assertThatThrownBy(database::connect).isInstanceOf(SQLException.class);
      server.restart();
      assertThat(database.column("select id from price")).containsExactly("7");
    }
  }
}
