package dev.keystamp.cdc;

import static dev.keystamp.cdc.Rig.cache;
import static dev.keystamp.cdc.Rig.catchUp;
import static dev.keystamp.cdc.Rig.fill;
import static dev.keystamp.cdc.Rig.finding;
import static dev.keystamp.cdc.Rig.prices;
import static dev.keystamp.cdc.Rig.served;
import static dev.keystamp.cdc.Rig.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spi.Transaction;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.inspect.Finding;
import dev.keystamp.spi.inspect.Inspector;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What holds on every database. */
abstract class FollowingContract {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  enum Colour {
    RED,
    BLUE
  }

  record Sku(long itemNumber, String region) {}

  final Dbms dbms;
  final Rig rig;
  final Database database;

  FollowingContract(Dbms dbms) {
    this.dbms = dbms;
    this.rig = new Rig(redis.url(), Rig.shared(dbms));
    this.database = rig.database;
  }

  @AfterEach
  void closeManagers() {
    rig.close();
  }

  /** Makes the log lose what no leader has read yet. */
  abstract void loseLog();

  /** Makes commits wait between the log and their readers, or lets them go on. */
  abstract void holdCommits(boolean held);

  abstract boolean isCommitHeld();

  @Test
  void eachKindOfChangeInvalidatesWhatItAffectsAndNoMore() {
    rig.follower();
    CacheManager application = rig.application("cache.prices.near.max-entries=100");
    KeystampCache<Long, String> prices = prices(application);
    database.execute("create table other (id int primary key)");
    catchUp(application);
    fill(prices, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
    assertThat(served(prices)).hasSize(8);

    database.execute(
        "update price set cents = 101 where id = 1",
        "delete from price where id = 2",
        "update price set id = 6 where id = 3",
        "insert into price values (7, 700)",
        "insert into other values (4)",
        "begin",
        "update price set cents = 0 where id = 5",
        "rollback");
    catchUp(application);
    assertThat(served(prices)).containsExactly(4L, 5L, 8L);

    String overtaken =
        prices.getOrLoad(
            1L,
            id -> {
              String row = rig.load(id);
              database.execute("update price set cents = 102 where id = 1");
              catchUp(application);
              return row;
            });
    assertThat(overtaken).isEqualTo("101");
    assertThat(prices.getOrLoad(1L, rig::load)).isEqualTo("102");

    database.execute("truncate table price");
    catchUp(application);
    assertThat(served(prices)).isEmpty();

    fill(prices, 1L);
    database.execute("alter table price add column currency varchar(3) default 'EUR'");
    catchUp(application);
    assertThat(served(prices)).isEmpty();
  }

  @Test
  void columnsAreConvertedToTheCachesKeys() {
    UUID one = UUID.fromString("550e8400-e29b-41d4-a716-446655440000");
    UUID two = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
    UUID three = UUID.fromString("f50e8400-e29b-11d4-a716-446655440100");
    String odd = dbms == Dbms.POSTGRESQL ? "\"It's, odd?\"" : "`It's, odd?`";
    database.execute(
        "create table " + odd + " (code varchar(20) primary key, n int)",
        "create table stock (region char(4), item_number int, n int, primary key (region, item_number))",
        "create table token (id uuid primary key, n int)",
        "create table lamp (lit boolean, colour varchar(9), n int, primary key (lit, colour))",
        "insert into lamp values (true, 'RED', 1), (false, 'RED', 2)",
        "create table raw (id %s primary key, n int)"
            .formatted(dbms == Dbms.POSTGRESQL ? "bytea" : "binary(16)"),
        "insert into raw values (%s, 1)"
            .formatted(
                (dbms == Dbms.POSTGRESQL ? "'\\x%s'" : "x'%s'")
                    .formatted(one.toString().replace("-", ""))),
        "insert into token values ('%s', 1)".formatted(three),
        "create table rate (on_day date, amount decimal(8, 2), n int, primary key (on_day, amount))",
        "insert into " + odd + " values ('o''ne {é}%', 1), ('two', 2)",
        "insert into stock values ('eu', 1, 1), ('eu', 2, 2)",
        "insert into token values ('%s', 1), ('%s', 2)".formatted(one, two),
        "insert into rate values ('2027-01-31', 1.5, 1), ('2027-01-31', 2, 2)");
    CacheManager manager = rig.follower();
    LocalDate day = LocalDate.of(2027, 1, 31);
    record Case(KeystampCache<Object, String> cache, Object changed, Object kept) {
      @SuppressWarnings("unchecked")
      static Case of(
          CacheManager manager, Class<?> type, String table, Object changed, Object kept) {
        String name = type.getSimpleName() + table.hashCode();
        return new Case(
            Rig.cache(manager, name, (Class<Object>) type, "table=" + table), changed, kept);
      }
    }
    List<Case> cases =
        List.of(
            Case.of(manager, Integer.class, "price", 1, 2),
            Case.of(manager, String.class, "price", "1", "2"),
            Case.of(manager, Object.class, "price", 1L, 2),
            Case.of(manager, String.class, odd, "o'ne {é}%", "two"),
            Case.of(manager, Sku.class, "stock", new Sku(1, "eu"), new Sku(2, "eu")),
            Case.of(manager, Object.class, "stock", List.of("eu", 1), List.of("eu", 2)),
            Case.of(manager, UUID.class, "token", one, two),
            Case.of(manager, Object.class, "token", three, two),
            Case.of(manager, UUID.class, "raw", one, two),
            Case.of(
                manager,
                Object.class,
                "lamp",
                List.of(true, Colour.RED),
                List.of(false, Colour.RED)),
            Case.of(
                manager,
                Object.class,
                "rate",
                List.of(day, new BigDecimal("1.50")),
                List.of(day, new BigDecimal("2.00"))));
    catchUp(manager);
    cases.forEach(each -> fill(each.cache(), each.changed(), each.kept()));

    database.execute("update price set cents = 0 where id = 1");
    Stream.of(odd, "stock", "token", "raw", "lamp", "rate")
        .forEach(table -> database.execute("update " + table + " set n = 0 where n = 1"));
    catchUp(manager);

    assertThat(cases)
        .allSatisfy(
            each ->
                assertThat(each.cache().getAll(Set.of(each.changed(), each.kept())))
                    .containsOnlyKeys(each.kept()));
  }

  @Test
  void aCacheCanNameColumnsIndexKeysAndTablesThatClearIt() {
    database.execute(
        "create table purchase (id int primary key, code int, customer int)",
        "insert into purchase values (10, 1, 7), (20, 2, 8), (30, 3, 9)");
    if (dbms == Dbms.POSTGRESQL) {
      database.execute("alter table purchase replica identity full");
    }
    CacheManager manager = rig.follower();
    KeystampCache<Long, String> byCode =
        cache(manager, "codes", Long.class, "table=purchase", "key-columns=code");
    KeystampCache<Long, String> totals =
        cache(manager, "totals", Long.class, "cleared-by=price, purchase");
    KeystampCache<Long, String> lists =
        (KeystampCache<Long, String>)
            manager.createCache(
                "lists",
                new KeystampConfiguration<Long, String>()
                    .setTypes(Long.class, String.class)
                    .addIndex(Index.<String, Long>nonUnique("customer", Long::valueOf))
                    .set("index-columns", "customer=purchase.customer"));
    catchUp(manager);
    fill(byCode, 1L, 2L, 3L, 4L);
    fill(totals, 1L, 2L);
    Await.until(
        "the lists to be kept",
        () -> {
          lists.putAll(Map.of(1L, "7", 2L, "7", 3L, "8", 4L, "9"));
          return served(lists).size() == 4;
        });

    database.execute("update purchase set code = 4, customer = 8 where id = 10");
    catchUp(manager);

    assertThat(served(byCode)).containsExactly(2L, 3L);
    assertThat(served(lists)).containsExactly(4L);
    assertThat(served(totals)).isEmpty();
  }

  @Test
  void aCacheThatCannotBeFollowedMissesWithAdviceAndHoldsUpNoOther() {
    database.execute(
        "create view cheap as select * from price",
        "create table narrow (id int primary key, cents int)");
    CacheManager manager = rig.follower();
    KeystampCache<Long, String> prices = prices(manager);
    KeystampCache<Long, String> late = cache(manager, "late", Long.class, "table=late");
    cache(manager, "view", Long.class, "table=cheap");
    cache(manager, "column", Long.class, "table=narrow", "key-columns=number");
    cache(manager, "uuids", UUID.class, "table=price");
    cache(manager, "hostile", Long.class, "table=price'; drop table price; --");
    KeystampCache<Object, String> mixed = cache(manager, "mixed", Object.class, "table=price");
    catchUp(manager, "column", "hostile", "late", "uuids", "view");
    fill(prices, 1L);
    fill(mixed, 1L);
    assertThat(served(prices)).containsExactly(1L);

    mixed.put("all", "cached");
    assertThat(finding(manager, "'mixed'")).contains("FAIL", "keystamp.cache.mixed.key-columns");
    assertThat(finding(manager, "'uuids'")).contains("id cannot be turned into UUID");
    assertThat(finding(manager, "no table late")).contains("Spell it as in SQL");
    assertThat(finding(manager, "no column number")).contains("[id, cents]");
    assertThat(finding(manager, "is a view")).contains("cleared-by");
    assertThat(Following.of(manager).diagnose()).containsAll(status(manager).findings());
    List<Finding> ofDoctor = new ArrayList<>();
    Inspector.of(rig.application()).diagnose(ofDoctor::add);
    assertThat(ofDoctor).containsAll(status(manager).findings());
    mixed.put("all", "cached");
    assertThat(mixed.get("all")).isNull();
    late.put(1L, "from before it was followed");
    assertThat(late.get(1L)).isNull();

    database.execute("create table late (id int primary key)");
    catchUp(manager, "column", "hostile", "uuids", "view");
    assertThat(served(late)).isEmpty();
    fill(late, 1L, 2L);
    database.execute("insert into late values (1)");
    catchUp(manager, "column", "hostile", "uuids", "view");
    assertThat(served(late)).containsExactly(2L);

    database.execute("alter table narrow rename column id to number");
    catchUp(manager, "hostile", "uuids", "view");
  }

  @Test
  void withoutALeaderCachesMissAndTheNextKeepsThemWarmUnlessTheLogHasAGap() {
    CacheManager application =
        rig.application("cache.prices.max-lag=1s", "cache.prices.near.max-entries=100");
    KeystampCache<Long, String> prices = prices(application);
    assertThat(prices.getOrLoad(1L, rig::load)).isEqualTo("100");
    assertThat(served(prices)).isEmpty();
    CacheAccess.of(prices).keepJournal();
    CacheManager first = rig.follower();
    catchUp(application);
    fill(prices, 1L, 2L, 3L);
    catchUp(application);
    assertThat(served(prices)).hasSize(3);

    first.close();
    database.execute("update price set cents = 101 where id = 1");
    Await.until("the proof to run out", () -> !status(application).up());
    assertThat(served(prices)).isEmpty();
    assertThat(prices.getOrLoad(1L, rig::load)).isEqualTo("101");

    Transaction unheld = ManagerAccess.of(application).begin(System.nanoTime());
    CacheAccess.of(prices).in(unheld).put(4L, NewEntry.of("400"));
    unheld.complete(Transaction.Outcome.COMMITTED);

    CacheManager second = rig.follower();
    catchUp(application);
    assertThat(served(prices)).containsExactly(2L, 3L);

    second.close();
    database.execute("update price set cents = 201 where id = 2");
    loseLog();
    rig.follower();
    catchUp(application);
    assertThat(served(prices)).isEmpty();
  }

  @Test
  void aChangeWaitsUntilOtherSessionsSeeIt() throws Exception {
    CacheManager manager = rig.follower("cache.prices.max-lag=60s");
    KeystampCache<Long, String> prices = prices(manager);
    catchUp(manager);
    fill(prices, 1L);
    Future<?> commit;
    holdCommits(true);
    try {
      commit =
          CompletableFuture.runAsync(
              () -> database.execute("update price set cents = 101 where id = 1"));
      Await.until("the commit to be logged", this::isCommitHeld);
      // Whichever happens, the log has had its time to deliver the change.
      Await.until(
          "the feed to stop, or to invalidate",
          () -> status(manager).lag().toMillis() > 1200 || !prices.containsKey(1L));
      assertThat(rig.load(1)).isEqualTo("100");
      prices.getOrLoad(1L, rig::load);
    } finally {
      holdCommits(false);
    }
    commit.get();
    catchUp(manager);

    assertThat(prices.getOrLoad(1L, rig::load)).isEqualTo("101");
  }
}
