package dev.keystamp.near;

import static dev.keystamp.near.Fleet.engineOf;
import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.near;
import static dev.keystamp.near.Fleet.plain;
import static dev.keystamp.near.Fleet.readUntilServed;
import static dev.keystamp.near.Member.BY_EMAIL;
import static dev.keystamp.near.Member.BY_TEAM;
import static dev.keystamp.near.Member.indexed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisSentinels;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.SlotMove;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Near caches and listeners on a cluster, across a failover, and on a server's databases. */
class TopologiesTest {
  @RegisterExtension final Fleet fleet = new Fleet();

  private static Member member(long key, int revision) {
    return new Member(key + "@example.org", "core", revision);
  }

  @Test
  @SideBySide
  void workOnAllPartitionsOfACluster() {
    RedisCluster cluster = fleet.own(RedisCluster.start(3));
    KeystampCache<Long, Member> holder = fleet.open(cluster.url(), indexed(near()));
    KeystampCache<Long, Member> writer = fleet.open(cluster.url(), indexed(plain()));
    Ears<Long, Member> ears = new Ears.ForExpiry<Long, Member>().on(holder);
    Set<Long> keys = LongStream.range(0, 50).boxed().collect(Collectors.toSet());
    for (int revision : new int[] {1, 2}) {
      Map<Long, Member> all =
          keys.stream().collect(Collectors.toMap(key -> key, key -> member(key, revision)));
      writer.putAll(all);
      assertThat(holder.getAll(keys)).isEqualTo(all);
      keys.forEach(key -> hold(holder, key));
    }
    assertThat(Set.copyOf(ears.await(100)).size()).isEqualTo(100);

    for (long taker = 100; taker < 105; taker++) {
      writer.put(taker, member(taker - 100, 3));
      assertThat(holder.getBy(BY_EMAIL, (taker - 100) + "@example.org"))
          .isEqualTo(member(taker - 100, 3));
      assertThat(holder.get(taker - 100)).isNull();
    }
    assertThat(ears.await(110).stream().filter(e -> e.startsWith("REMOVED")).count()).isEqualTo(5);
    writer.removeAllBy(BY_TEAM, "core");
    assertThat(holder.getAll(keys)).isEmpty();
    writer.put(7L, member(7, 4), Duration.ofMillis(50));
    Await.until(
        "the expiry", () -> ears.heard().stream().anyMatch(e -> e.startsWith("EXPIRED 7 ")));
  }

  @Test
  @SideBySide
  void nothingOldIsReadWhileASlotMoves() {
    RedisCluster cluster = fleet.own(RedisCluster.start(3));
    KeystampCache<String, Integer> holder = fleet.open(cluster.url(), near());
    KeystampCache<String, Integer> writer = fleet.open(cluster.url(), plain());
    Ears<String, Integer> ears = new Ears<String, Integer>().on(holder);
    writer.put("k", 0);
    hold(holder, "k");
    RedisServer source =
        cluster.masters().stream()
            .filter(node -> !node.call(jedis -> jedis.keys("*}:*")).isEmpty())
            .findFirst()
            .orElseThrow();
    int slot = RedisCluster.slotOf(source.call(jedis -> jedis.keys("*}:*")).iterator().next());
    RedisServer target = cluster.masters().stream().filter(node -> node != source).findAny().get();

    AtomicInteger value = new AtomicInteger();
    Runnable tenWrites =
        () -> {
          for (int i = 0; i < 10; i++) {
            Await.until("a write", () -> tryPut(writer, "k", value.incrementAndGet()));
            assertThat(readUntilServed(holder, () -> holder.get("k"))).containsOnly(value.get());
          }
        };
    SlotMove move = cluster.beginMove(slot, target);
    tenWrites.run();
    // While the keys are on two nodes, no script can run. This write waits until they are together.
    move.moveKeys(1);
    CompletableFuture<Void> during = CompletableFuture.runAsync(tenWrites, Fleet::aside);
    Await.until("a write to be put off", () -> during.isDone() || putOffCommands(cluster));
    move.moveKeys(100);
    move.finish();
    during.join();
    tenWrites.run();

    assertRecovered(writer, holder, ears);
    List<Integer> values =
        ears.heard().stream().map(e -> Integer.valueOf(e.split(" ")[2])).toList();
    assertThat(values).isEqualTo(values.stream().distinct().sorted().toList());
  }

  private static boolean putOffCommands(RedisCluster cluster) {
    return cluster.masters().stream()
        .anyMatch(
            node -> node.call(jedis -> jedis.info("errorstats")).matches("(?s).*(TRYAGAIN|ASK).*"));
  }

  @Test
  @SideBySide
  void workAcrossASentinelFailover() {
    RedisSentinels sentinels = fleet.own(RedisSentinels.start());
    KeystampCache<String, Integer> holder = fleet.open(sentinels.url(), near());
    KeystampCache<String, Integer> writer = fleet.open(sentinels.url(), plain());
    Ears<String, Integer> ears = new Ears<String, Integer>().on(holder);
    writer.put("k", 0);
    hold(holder, "k");

    sentinels.master().kill();
    sentinels.failover();
    Await.until("a write", () -> tryPut(writer, "k", 1));
    Integer read = holder.get("k");
    assertThat(read).isEqualTo(1);
    assertRecovered(writer, holder, ears);
  }

  private static void assertRecovered(
      KeystampCache<String, Integer> writer,
      KeystampCache<String, Integer> holder,
      Ears<String, Integer> ears) {
    AtomicInteger value = new AtomicInteger(1_000_000);
    Await.until(
        "events",
        () ->
            tryPut(writer, "k", value.incrementAndGet())
                && ears.heard().stream().anyMatch(event -> event.contains(" k 100000")));
    assertThat(hold(holder, "k")).isEqualTo(value.get());
    writer.put("k", value.incrementAndGet());
    assertThat(holder.get("k")).isEqualTo(value.get());
    assertThat(engineOf(writer).pendingInvalidations()).isZero();
  }

  private static boolean tryPut(KeystampCache<String, Integer> cache, String key, int value) {
    try {
      cache.put(key, value);
      return true;
    } catch (CacheException e) {
      return false;
    }
  }

  @Test
  @SideBySide
  void databasesOfOneServerDoNotHearEachOther() {
    String url = fleet.redis().url();
    KeystampCache<String, String> holder = fleet.open(url + "/1", near());
    Ears<String, String> ears = new Ears<String, String>().on(holder);
    KeystampCache<String, String> stranger = fleet.open(url + "/2", plain());
    new Ears<String, String>().on(fleet.open(url + "/2", plain()));
    KeystampCache<String, String> writer = fleet.open(url + "/1", plain());

    stranger.put("k", "elsewhere");
    writer.put("k", "here");
    ears.expect("CREATED k here -");
    hold(holder, "k");
    writer.remove("k");
    assertThat(holder.get("k")).isNull();
  }
}
