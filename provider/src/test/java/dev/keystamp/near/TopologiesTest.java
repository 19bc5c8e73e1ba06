package dev.keystamp.near;

import static dev.keystamp.near.Fleet.await;
import static dev.keystamp.near.Fleet.engineOf;
import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.near;
import static dev.keystamp.near.Fleet.plain;
import static dev.keystamp.near.Member.BY_EMAIL;
import static dev.keystamp.near.Member.BY_TEAM;
import static dev.keystamp.near.Member.indexed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisSentinels;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.SlotMove;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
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
      assertEquals(all, holder.getAll(keys));
      keys.forEach(key -> hold(holder, key));
    }
    assertEquals(100, Set.copyOf(ears.await(100)).size());

    for (long taker = 100; taker < 105; taker++) {
      writer.put(taker, member(taker - 100, 3));
      assertEquals(member(taker - 100, 3), holder.getBy(BY_EMAIL, (taker - 100) + "@example.org"));
      assertNull(holder.get(taker - 100));
    }
    assertEquals(5, ears.await(110).stream().filter(e -> e.startsWith("REMOVED")).count());
    writer.removeAllBy(BY_TEAM, "core");
    assertEquals(Map.of(), holder.getAll(keys));
    writer.put(7L, member(7, 4), Duration.ofMillis(50));
    await("the expiry", () -> ears.heard().stream().anyMatch(e -> e.startsWith("EXPIRED 7 ")));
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

    AtomicBoolean stop = new AtomicBoolean();
    AtomicInteger written = new AtomicInteger();
    CompletableFuture<Void> traffic =
        CompletableFuture.runAsync(
            () -> {
              while (!stop.get()) {
                int value = written.incrementAndGet();
                if (tryPut(writer, "k", value)) {
                  Integer read = holder.get("k");
                  assertTrue(read == null || read == value, read + " after " + value);
                }
                Fleet.sleep(2);
              }
            },
            Fleet::aside);
    Runnable someWrites =
        () -> {
          int goal = written.get() + 10;
          await("writes", () -> written.get() > goal || traffic.isDone());
        };
    SlotMove move = cluster.beginMove(slot, target);
    someWrites.run();
    move.moveKeys(1);
    Fleet.sleep(100);
    move.moveKeys(100);
    someWrites.run();
    move.finish();
    someWrites.run();
    stop.set(true);
    traffic.join();

    assertRecovered(writer, holder, ears);
    List<Integer> values =
        ears.heard().stream().map(e -> Integer.valueOf(e.split(" ")[2])).toList();
    assertEquals(values.stream().distinct().sorted().toList(), values);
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
    await("a write", () -> tryPut(writer, "k", 1));
    Integer read = holder.get("k");
    assertTrue(read == null || read == 1, "read " + read);
    assertRecovered(writer, holder, ears);
  }

  private static void assertRecovered(
      KeystampCache<String, Integer> writer,
      KeystampCache<String, Integer> holder,
      Ears<String, Integer> ears) {
    AtomicInteger value = new AtomicInteger(1_000_000);
    await(
        "events",
        () ->
            tryPut(writer, "k", value.incrementAndGet())
                && ears.heard().stream().anyMatch(event -> event.contains(" k 100000")));
    assertEquals(value.get(), hold(holder, "k"));
    writer.put("k", value.incrementAndGet());
    assertEquals(value.get(), holder.get("k"));
    assertEquals(0, engineOf(writer).pendingInvalidations());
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
    assertNull(holder.get("k"));
  }
}
