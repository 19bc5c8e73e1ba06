package dev.keystamp.cdc;

import static dev.keystamp.cdc.Rig.cache;
import static dev.keystamp.cdc.Rig.catchUp;
import static dev.keystamp.cdc.Rig.fill;
import static dev.keystamp.cdc.Rig.finding;
import static dev.keystamp.cdc.Rig.prices;
import static dev.keystamp.cdc.Rig.served;
import static dev.keystamp.cdc.Rig.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.inspect.Finding;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.DatabaseServer;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisCluster;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;

class PostgresTest extends FollowingContract {
  private static final String SLOT =
      " from pg_replication_slots where database = current_database()";
  private static final String PUBLISHED = "select tablename from pg_publication_tables";

  PostgresTest() {
    super(Dbms.POSTGRESQL);
  }

  /** The slot looks healthy afterwards, so only the missing heartbeat tells. */
  @Override
  void loseLog() {
    awaitIdleSlot();
    database.column("select pg_replication_slot_advance(slot_name, pg_current_wal_lsn())" + SLOT);
  }

  private void awaitIdleSlot() {
    Await.until(
        "the slot to be free", () -> database.column("select active" + SLOT).equals(List.of("f")));
  }

  @Override
  void holdCommits(boolean held) {
    String names = held ? "absent" : "";
    database.execute(
        "alter system set synchronous_standby_names = '" + names + "'",
        "select pg_reload_conf()",
        "checkpoint"); // The checkpointer is who makes the setting count.
    Await.until(
        "the setting",
        () -> database.column("show synchronous_standby_names").equals(List.of(names)));
    database.execute("checkpoint");
  }

  @Override
  boolean isCommitHeld() {
    return !database
        .column("select 1 from pg_stat_activity where wait_event = 'SyncRep'")
        .isEmpty();
  }

  @Test
  void aTableIsServedOnlyAfterTheWritersThatBeganBeforeItWasPublished() throws SQLException {
    database.execute("create table late (id int primary key)");
    CacheManager manager = rig.follower();
    prices(manager);
    catchUp(manager);
    try (Connection writer = database.connect();
        Statement statement = writer.createStatement()) {
      writer.setAutoCommit(false);
      statement.execute("insert into late values (1)");
      KeystampCache<Long, String> late = cache(manager, "late", Long.class, "table=late");
      Await.until("the table to be published", () -> database.column(PUBLISHED).contains("late"));
      for (int i = 0; i < 4; i++) {
        catchUp(manager, "late");
      }
      late.getOrLoad(1L, id -> "no such row");
      writer.commit();
      catchUp(manager);

      assertThat(served(late)).isEmpty();
    }
  }

  @Test
  void partitionsCountAsTheirTable() {
    database.execute(
        "create table sale (id int primary key) partition by range (id)",
        "create table low partition of sale for values from (0) to (5)",
        "create table high partition of sale for values from (5) to (10)",
        "insert into sale values (1), (2)");
    CacheManager manager = rig.follower();
    KeystampCache<Long, String> sales = cache(manager, "sales", Long.class, "table=public.SALE");
    catchUp(manager);
    fill(sales, 1L, 2L, 6L);
    database.execute("update sale set id = 6 where id = 1");
    catchUp(manager);
    assertThat(served(sales)).containsExactly(2L);

    for (String ddl : List.of("truncate low", "alter table sale detach partition high")) {
      fill(sales, 2L, 6L);
      database.execute(ddl);
      catchUp(manager);
      assertThat(served(sales)).as(ddl).isEmpty();
    }
    assertThat(database.column(PUBLISHED)).containsExactly("low");
  }

  @Test
  void noTablesWritesStartToFail() {
    database.execute("create table note (id int)", "insert into note values (1)");
    CacheManager manager = rig.follower();
    prices(manager);
    cache(manager, "notes", Long.class, "cleared-by=note");
    cache(manager, "cents", Long.class, "table=price", "key-columns=cents");
    catchUp(manager, "cents", "notes");
    assertThat(database.column(PUBLISHED)).containsExactly("price");
    database.execute("update note set id = 2");

    database.execute("alter table price drop constraint price_pkey");
    Await.until("the table to be let go", () -> database.column(PUBLISHED).isEmpty());
    database.execute("update price set cents = 0", "alter table price add primary key (id)");

    rig.obey(finding(manager, "\"note\" has no primary key"));
    rig.obey(finding(manager, "former values"));
    catchUp(manager);
  }

  @Test
  void anAbandonedSlotKeepsOnlySoMuchAndCostsAClear() {
    CacheManager application = rig.application();
    KeystampCache<Long, String> prices = prices(application);
    CacheManager first = rig.follower();
    catchUp(application);
    fill(prices, 1L);
    String confirmed = "select confirmed_flush_lsn" + SLOT;
    List<String> before = database.column(confirmed);
    Await.until("the leader to free the log", () -> !database.column(confirmed).equals(before));
    first.close();
    awaitIdleSlot();

    database.execute(
        "select pg_logical_emit_message(false, 'filler', repeat('x', 1000000)) from generate_series(1, 80)",
        "checkpoint");
    assertThat(database.column("select wal_status" + SLOT)).containsExactly("lost");

    rig.follower();
    catchUp(application);
    assertThat(served(prices)).isEmpty();
  }

  @Test
  void eachFindingGivesTheStatementThatMendsIt() {
    try (DatabaseServer server = Dbms.POSTGRESQL.start();
        Rig plain = new Rig(redis.url(), server)) {
      plain.database.execute("create user app password 'secret'");
      CacheManager manager = plain.follower("follow.user=app", "follow.password=secret");
      KeystampCache<Long, String> prices = prices(manager);
      List<String> findings =
          Stream.of("wal_level", "max_slot_wal_keep_size", "may not read the log", "may not create")
              .map(words -> finding(manager, words))
              .toList();
      assertThat(Rig.texts(Following.of(manager).diagnose())).containsAll(findings);
      assertThat(plain.database.column("select slot_name" + SLOT)).isEmpty();
      findings.forEach(plain::obey);
      server.restart();
      plain.obey(finding(manager, "may not publish"));
      catchUp(manager);

      fill(prices, 1L, 2L);
      plain.database.execute("delete from price where id = 1");
      catchUp(manager);
      assertThat(served(prices)).containsExactly(2L);
      assertThat(Following.of(manager).diagnose())
          .allMatch(each -> each.level() == Finding.Level.OK);
    }
  }

  @Test
  void aWrongLoginOrUrlIsReportedWithoutThePassword() {
    Map.of(
            "follow.password=hunter2", "password authentication failed",
            "follow.url=jdbc:postgresql://127.0.0.1,127.0.0.1/shop?password=hunter2", "one host",
            "follow.url=jdbc:mysql://127.0.0.1/shop?password=hunter2", "debezium-connector-mysql")
        .forEach(
            (setting, words) ->
                assertThat(
                        Following.of(rig.application(rig.following(setting))).diagnose().toString())
                    .contains(words)
                    .doesNotContain("hunter2"));
  }

  @Test
  void theStandaloneProcessChecksWithoutChangingAnything() {
    CacheManager application = rig.application();
    cache(application, "typo", Long.class, "table=prize");
    prices(application);
    List<String> options = new ArrayList<>();
    rig.settings(rig.following()).forEach((name, value) -> options.add("-D" + name + "=" + value));
    try (ChildJvm check = ChildJvm.start(options, Standalone.class, "check")) {
      assertThat(check.readLine()).startsWith("FAIL The follower finds no table prize.");
      assertThat(check.awaitExit()).isEqualTo(1);
    }
    assertThat(database.column("select pubname from pg_publication union select slot_name" + SLOT))
        .isEmpty();
  }

  @Test
  void aClusterIsFollowedLikeOneServer() {
    try (RedisCluster cluster = RedisCluster.start(3);
        Rig clustered = new Rig(cluster.url(), database.server())) {
      CacheManager manager = clustered.follower();
      KeystampCache<Long, String> prices = prices(manager);
      catchUp(manager);
      fill(prices, 1L, 2L, 3L, 4L, 5L);
      clustered.database.execute("delete from price where id < 5");
      catchUp(manager);
      assertThat(served(prices)).containsExactly(5L);
    }
  }

  @Test
  void cachesThatMissSaySoOnce() {
    PrintStream original = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      CacheManager application = rig.application();
      KeystampCache<Long, String> lonely =
          cache(application, "lonely", Long.class, "table=price", "max-lag=1s");
      Await.until("the warning", () -> log.toString(UTF_8).contains("[lonely] miss"));
      long warnedAt = status(application).lag().toMillis();
      Await.until(
          "more misses",
          () -> lonely.get(1L) == null && status(application).lag().toMillis() > warnedAt + 800);
    } finally {
      System.setErr(original);
    }
    assertThat(log.toString(UTF_8))
        .containsOnlyOnce("[lonely] miss")
        .contains("No follower has started");
  }

  @Test
  void whatRedisLosesCostsAClearAndTheFeedGoesOn() {
    CacheManager manager = rig.follower();
    KeystampCache<Long, String> prices = prices(manager);
    catchUp(manager);
    fill(prices, 1L);

    redis.get().call(client -> client.del(client.keys("*{follow}*").toArray(String[]::new)));
    catchUp(manager);

    assertThat(served(prices)).isEmpty();
    fill(prices, 1L, 2L);
    database.execute("delete from price where id = 1");
    catchUp(manager);
    assertThat(served(prices)).containsExactly(2L);
    assertThat(status(manager).findings()).isEmpty();
  }
}
