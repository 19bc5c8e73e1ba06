package dev.keystamp.examples.following;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.DatabaseServer;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisServer;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import javax.cache.CacheManager;

/** Changes a row behind a cache's back, then takes the follower away, on servers of its own. */
public final class Demo {
  private final Database database;
  private final Properties settings = new Properties();
  private final PrintStream out;

  private Demo(RedisServer redis, Database database, PrintStream out) {
    this.database = database;
    this.out = out;
    settings.setProperty("keystamp.url", redis.url());
    settings.setProperty("keystamp.cache.prices.table", "price");
    settings.setProperty("keystamp.cache.prices.max-lag", "2s");
  }

  /** Takes no arguments. */
  public static void main(String[] args) throws SQLException {
    run(System.out);
  }

  static void run(PrintStream out) throws SQLException {
    try (RedisServer redis = RedisServer.start();
        DatabaseServer postgres = Dbms.POSTGRESQL.startWithLog()) {
      new Demo(redis, postgres.newDatabase(), out).tell();
    }
  }

  private void tell() throws SQLException {
    database.execute(
        "CREATE TABLE price (id bigint PRIMARY KEY, cents int NOT NULL)",
        "INSERT INTO price VALUES (7, 100)");
    try (KeystampCacheManager application =
            new KeystampCachingProvider().getCacheManager(null, null, settings);
        Connection connection = database.connect()) {
      PriceList list = new PriceList(application, connection);
      BooleanSupplier served = () -> Following.of(application).status().orElseThrow().up();
      try (CacheManager follower = follower()) {
        Following.of(follower).lead();
        Await.until("the follower", served);
        show("The first read", list);
        show("The second read", list);

        change("UPDATE price SET cents = 120 WHERE id = 7");
        Await.until("the change", () -> Objects.equals(list.centsOf(7), 120));
        show("A moment later", list);
      }
      out.println("The follower stops.");
      change("UPDATE price SET cents = 150 WHERE id = 7");
      Await.until("max-lag to pass", () -> !served.getAsBoolean());
      show("After max-lag", list);
      show("And again", list);
    }
  }

  private CacheManager follower() {
    Properties own = new Properties();
    own.putAll(settings);
    own.setProperty("keystamp.follow.url", database.url());
    own.setProperty("keystamp.follow.user", Database.USER);
    own.setProperty("keystamp.follow.password", Database.PASSWORD);
    return new KeystampCachingProvider().getCacheManager(null, null, own);
  }

  private void change(String sql) {
    out.println("Somebody else runs: " + sql);
    database.execute(sql);
  }

  private void show(String when, PriceList list) {
    int before = list.queries();
    Integer cents = list.centsOf(7);
    out.printf(
        "%s: %s cents, from the %s%n",
        when, cents, list.queries() == before ? "cache" : "database");
  }
}
