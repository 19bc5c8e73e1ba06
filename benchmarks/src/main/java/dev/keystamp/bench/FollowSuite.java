package dev.keystamp.bench;

import static java.util.Objects.requireNonNull;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.bench.Table.Peer;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.DatabaseServer;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Following a database: how soon a change arrives, how many a second, and what a hit pays. */
final class FollowSuite {
  private static final int ROWS = Integer.getInteger("bench.changes", 100_000);
  private static final int COMMITS = Integer.getInteger("bench.commits", 2000);
  private static final int HOT_KEYS = 1000;
  private static final int ROUNDS = 3;

  /** A key that no row has. It would go if a change became a clear. */
  private static final long WITNESS = -1;

  private final Database database;
  private final KeystampCache<Long, String> remote;
  private final KeystampCache<Long, String> near;

  private FollowSuite(Database database, KeystampCacheManager one, KeystampCacheManager other) {
    this.database = database;
    this.remote = cache(one, "followed", "item", 0);
    this.near = cache(other, "followed", "item", HOT_KEYS * 2);
    Await.until("the follower", () -> Stream.of(one, other).allMatch(FollowSuite::isServed));
  }

  static void run() {
    List<String> results = new ArrayList<>();
    for (Dbms dbms : Dbms.values()) {
      try (RedisServer redis = RedisServer.start();
          DatabaseServer server = dbms.startWithLog()) {
        Database database = withRows(server.newDatabase());
        try (KeystampCacheManager leader = manager(redis, database);
            KeystampCacheManager other = manager(redis, null);
            Connection connection = database.connect();
            Statement writer = connection.createStatement()) {
          FollowSuite suite = new FollowSuite(database, leader, other);
          results.add(
              "| %s | %s | %s |".formatted(dbms, suite.latency(writer), suite.throughput()));
          if (dbms == Dbms.POSTGRESQL) {
            hits(new Table(redis), other);
          }
        } catch (SQLException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    System.out.println("\n| Database | Commit to miss, median | p99 | Changed rows, key by key |");
    System.out.println("|---|--:|--:|--:|");
    results.forEach(System.out::println);
  }

  private static void hits(Table table, KeystampCacheManager manager) {
    // Caches of their own, since the one above has a near cache on one side, and a history.
    for (int nearEntries : List.of(0, HOT_KEYS * 2)) {
      KeystampCache<Long, String> followed =
          cache(manager, "followed-" + nearEntries, "item", nearEntries);
      KeystampCache<Long, String> plain =
          cache(manager, "plain-" + nearEntries, "none", nearEntries);
      Await.until("the follower", () -> isServed(manager));
      compare(table, nearEntries == 0 ? "get, followed" : "near get, followed", followed, plain);
    }
  }

  private static void compare(
      Table table,
      String row,
      KeystampCache<Long, String> followed,
      KeystampCache<Long, String> plain) {
    fill(followed, HOT_KEYS);
    fill(plain, HOT_KEYS);
    table.compare(
        row,
        List.of(1, 16),
        Call.hit(n -> followed.get((long) (n % HOT_KEYS))),
        new Peer("not followed", Call.hit(n -> plain.get((long) (n % HOT_KEYS)))));
  }

  /** From sending the commit until neither Redis nor another manager's near cache has the row. */
  private String latency(Statement writer) throws SQLException {
    Histogram micros = new Histogram(3);
    for (int i = -COMMITS; i < COMMITS; i++) {
      long id = Math.floorMod(i, HOT_KEYS);
      near.put(id, "old");
      requireNonNull(near.get(id));
      long began = System.nanoTime();
      writer.execute("update item set version = version + 1 where id = " + id);
      awaitMiss(near, id);
      awaitMiss(remote, id);
      if (i >= 0) {
        micros.recordValue((System.nanoTime() - began) / 1000);
      }
    }
    return String.format(
        Locale.ROOT,
        "%.1f ms | %.1f ms",
        micros.getValueAtPercentile(50) / 1e3,
        micros.getValueAtPercentile(99) / 1e3);
  }

  /** From the commit of one update of all rows until the last is gone, as the median of some. */
  private String throughput() {
    double[] rates = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      fill(remote, ROWS + 1);
      remote.put(WITNESS, "stays");
      database.execute("update item set version = version + 1 where id < " + ROWS);
      long began = System.nanoTime();
      // The order within one statement is the database's choice, so a later commit marks the end.
      database.execute("update item set version = version + 1 where id = " + ROWS);
      awaitMiss(remote, ROWS);
      rates[round] = ROWS * 1e9 / (System.nanoTime() - began);
      if (!remote.containsKey(WITNESS) || remote.containsKey(0L) || remote.containsKey(ROWS - 1L)) {
        throw new IllegalStateException("The rows were not invalidated key by key");
      }
    }
    Arrays.sort(rates);
    return String.format(Locale.ROOT, "%,.0f/s", rates[ROUNDS / 2]);
  }

  private static void awaitMiss(KeystampCache<Long, String> cache, long id) {
    while (cache.get(id) != null) {
      LockSupport.parkNanos(200_000);
    }
    if (!isServed(cache.getCacheManager())) {
      throw new IllegalStateException("The miss came from max-lag, and not from an invalidation");
    }
  }

  private static void fill(KeystampCache<Long, String> cache, int count) {
    for (long from = 0; from < count; from += HOT_KEYS) {
      cache.putAll(
          LongStream.range(from, Math.min(count, from + HOT_KEYS))
              .boxed()
              .collect(Collectors.toMap(id -> id, id -> "row " + id)));
    }
  }

  private static Database withRows(Database database) {
    database.execute(
        "create table item (id bigint primary key, version int default 0)",
        IntStream.rangeClosed(0, ROWS)
            .mapToObj(id -> "(" + id + ")")
            .collect(Collectors.joining(",", "insert into item (id) values ", "")));
    return database;
  }

  private static boolean isServed(CacheManager manager) {
    return Following.of(manager).status().orElseThrow().up();
  }

  private static KeystampCache<Long, String> cache(
      KeystampCacheManager manager, String name, String table, int nearEntries) {
    return manager.createCache(
        name,
        new KeystampConfiguration<Long, String>()
            .setTypes(Long.class, String.class)
            .setNearMaxEntries(nearEntries)
            .set("table", table)
            .set("max-lag", "1m"));
  }

  private static KeystampCacheManager manager(RedisServer redis, @Nullable Database followed) {
    Properties settings = new Properties();
    settings.setProperty("keystamp.url", redis.url());
    if (followed != null) {
      settings.setProperty("keystamp.follow.url", followed.url());
      settings.setProperty("keystamp.follow.user", Database.USER);
      settings.setProperty("keystamp.follow.password", Database.PASSWORD);
    }
    return new KeystampCachingProvider().getCacheManager(null, null, settings);
  }
}
