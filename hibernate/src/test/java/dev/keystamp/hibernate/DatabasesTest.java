package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same application and Redis, and a database that does not have the rows that were cached. */
class DatabasesTest {
  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final List<Function<Session, Integer>> READS =
      List.of(App.stock(1), App.queriedStock(1));

  private App start(String database, String schemaAction) {
    Map<String, Object> properties = Adapter.KEYSTAMP.properties(redis.url());
    properties.put("hibernate.hbm2ddl.auto", schemaAction);
    return new App(database, properties, List.of(Item.class));
  }

  private static void cacheARow(App app, int stock) {
    app.write(session -> session.persist(new Item(1, stock)));
    assertThat(READS.stream().map(app::warm)).containsOnly(stock);
  }

  private static void assertEmpty(App app) {
    assertThat(READS.stream().map(app::read)).containsOnlyNulls();
  }

  @Test
  void aNewDatabaseInMemory() {
    String database = "jdbc:h2:mem:" + UUID.randomUUID();
    try (App first = start(database, "update")) {
      cacheARow(first, 1);
    }
    try (App second = start(database, "update")) {
      assertEmpty(second);
    }
  }

  @Test
  void aSchemaThatHibernateCreatesDropsOrTruncates() {
    String database = App.newDatabase();
    try (App staying = start(database, "update")) {
      cacheARow(staying, 1);
      try (App creating = start(database, "create-drop")) {
        assertEmpty(creating);
        cacheARow(creating, 2);
        creating.factory.getSchemaManager().truncateMappedObjects();
        assertEmpty(staying);
        cacheARow(creating, 3);
      }
      try (App updating = start(database, "update")) {
        assertEmpty(updating);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSchemaThatAMigrationToolMakesAnew(Dbms dbms) {
    Database database = dbms.newDatabase();
    try (App first = start(App.urlOf(database), "update")) {
      cacheARow(first, 1);
    }
    database.execute("create table Later (id int)");
    try (App restarted = start(App.urlOf(database), "update")) {
      assertThat(READS.stream().map(restarted::hit)).containsOnly(1);
    }

    // MariaDB notes the second in which a table was made.
    long second = System.currentTimeMillis() / 1000;
    Await.until("the next second", () -> System.currentTimeMillis() / 1000 > second);
    database.execute(
        "drop table Item",
        "drop table Later",
        "create table Item (id bigint primary key, colour varchar(255), stock int not null)");
    try (App app = start(App.urlOf(database), "none")) {
      assertEmpty(app);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDatabaseWithAnotherName(Dbms dbms) {
    try (App first = start(App.newDatabase(dbms), "update");
        App second = start(App.newDatabase(dbms), "update")) {
      cacheARow(first, 1);
      cacheARow(second, 2);
      assertThat(READS.stream().map(first::read)).containsOnly(1);
    }
  }
}
