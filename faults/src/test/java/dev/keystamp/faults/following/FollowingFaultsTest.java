package dev.keystamp.faults.following;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.DatabaseServer;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills, pauses and cuts off the leader and the database, while a writer uses only SQL. */
class FollowingFaultsTest {
  /** Shorter than a takeover, so that each fault also tests the bound. */
  private static final Duration BOUND = Duration.ofSeconds(1);

  /** A key that no row has, so that only a clear removes it. */
  private static final long UNTOUCHED = -1;

  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  private final Deque<FollowerProcess> followers = new ArrayDeque<>();
  private final List<KeystampCache<Long, Boolean>> caches = new ArrayList<>();

  @AfterEach
  void stop() {
    followers.forEach(FollowerProcess::close);
    caches.forEach(cache -> cache.getCacheManager().close());
  }

  @ParameterizedTest
  @EnumSource
  void noReadIsOlderThanTheBound(Dbms dbms) {
    try (DatabaseServer server = dbms.startWithLog()) {
      Database database = server.newDatabase();
      try (SqlWorkload workload = new SqlWorkload(database, BOUND)) {
        workload.startReader(open(0));
        workload.startReader(open(10_000));
        followers.add(new FollowerProcess(redis.get(), database));
        awaitServed();
        caches.get(0).put(UNTOUCHED, true);
        followers.add(new FollowerProcess(redis.get(), database));
        workload.startWriter();

        depose("killed", workload, leader -> leader.jvm.kill()).close();
        followers.add(new FollowerProcess(redis.get(), database));
        followers.add(depose("paused", workload, leader -> leader.jvm.pause()));
        followers.getLast().jvm.resume();
        followers.add(
            depose("cut off from the database", workload, leader -> leader.toDatabase.blackHole()));
        followers.getLast().toDatabase.heal();
        followers.add(depose("cut off from Redis", workload, leader -> leader.toRedis.blackHole()));
        followers.getLast().toRedis.heal();

        server.freeze();
        Await.until(
            "the caches to miss", () -> caches.stream().noneMatch(FollowingFaultsTest::isServed));
        server.thaw();
        awaitServed();
        assertThat(caches.get(0).get(UNTOUCHED)).as("warm after the database's pause").isTrue();

        // The followers cannot tell what a crash has taken back.
        followers.forEach(each -> each.toDatabase.cut());
        server.restart();
        workload.outlastBound();
        followers.forEach(each -> each.toDatabase.heal());
        awaitServed();
        assertThat(caches.get(0).get(UNTOUCHED)).as("cleared after the database's crash").isNull();
        workload.outlastBound();
        Await.until("a hit", () -> caches.get(0).containsKey(0L));
        assertThat(workload.violations()).isEmpty();
      }
    }
  }

  /** Strikes the leader, and returns it once the other has taken over. */
  private FollowerProcess depose(
      String how, SqlWorkload workload, Consumer<FollowerProcess> fault) {
    FollowerProcess successor = followers.getLast();
    long terms = successor.terms();
    long began = System.nanoTime();
    fault.accept(followers.getFirst());
    Await.until("a successor to a leader that is " + how, () -> successor.terms() > terms);
    System.out.printf(
        "A leader that is %s has a successor after %d ms%n",
        how, (System.nanoTime() - began) / 1_000_000);
    awaitServed();
    assertThat(workload.violations()).as(how).isEmpty();
    assertThat(caches.get(0).get(UNTOUCHED)).as("warm after the leader was " + how).isTrue();
    return followers.removeFirst();
  }

  private void awaitServed() {
    Await.until(
        "the caches to be served", () -> caches.stream().allMatch(FollowingFaultsTest::isServed));
  }

  private static boolean isServed(KeystampCache<?, ?> cache) {
    return Following.of(cache.getCacheManager()).status().orElseThrow().up();
  }

  private KeystampCache<Long, Boolean> open(int nearEntries) {
    Properties settings = new Properties();
    settings.setProperty("keystamp.url", redis.url());
    KeystampCache<Long, Boolean> cache =
        new KeystampCachingProvider()
            .getCacheManager(null, null, settings)
            .createCache(
                "items",
                new KeystampConfiguration<Long, Boolean>()
                    .setTypes(Long.class, Boolean.class)
                    .setNearMaxEntries(nearEntries)
                    .set("table", "item")
                    .set("max-lag", BOUND.toMillis() + "ms"));
    caches.add(cache);
    return cache;
  }
}
