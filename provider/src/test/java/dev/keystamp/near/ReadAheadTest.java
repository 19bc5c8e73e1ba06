package dev.keystamp.near;

import static dev.keystamp.near.Fleet.await;
import static dev.keystamp.near.Fleet.eventually;
import static dev.keystamp.near.Fleet.plain;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisCluster;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.cache.Cache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An iterator that reads ahead yields nothing that was replaced before its step. */
class ReadAheadTest {
  private static final int COUNT = 1000;

  @RegisterExtension final Fleet fleet = new Fleet();

  private static Map<String, String> all(String value) {
    return IntStream.range(0, COUNT).boxed().collect(Collectors.toMap(i -> "k" + i, i -> value));
  }

  /** An iterator over old values that has just read many of them ahead. */
  private Iterator<Cache.Entry<String, String>> ahead(Cache<String, String> cache) {
    cache.putAll(all("old"));
    for (int attempt = 0; attempt < 20; attempt++) {
      Iterator<Cache.Entry<String, String>> walk = cache.iterator();
      long before = fleet.calls("pttl");
      for (int step = 1; step <= COUNT / 2; step++) {
        walk.next();
        if (step % 50 == 0 && fleet.calls("pttl") > before + 100) {
          return walk;
        }
      }
    }
    throw new AssertionError("The iterator never read ahead");
  }

  private static Set<String> rest(Iterator<Cache.Entry<String, String>> walk) {
    Set<String> values = new HashSet<>();
    walk.forEachRemaining(entry -> values.add(entry.getValue()));
    return values;
  }

  private boolean nobodyHolds() {
    return fleet.redis().call(jedis -> jedis.pubsubChannels("*near*")).isEmpty();
  }

  @Test
  void aLongWalkTakesFewRoundTrips() {
    KeystampCache<String, String> cache = fleet.open(plain());
    cache.putAll(all("v"));
    eventually(
        () -> {
          long before = fleet.calls("mget");
          Map<String, String> found = new HashMap<>();
          cache.forEach(entry -> found.put(entry.getKey(), entry.getValue()));
          assertEquals(all("v"), found);
          assertTrue(fleet.calls("mget") - before < COUNT / 4);
        });
  }

  @Test
  @SideBySide
  void itSeesItsOwnCachesWrites() {
    KeystampCache<String, String> cache = fleet.open(plain());
    var walk = ahead(cache);
    cache.putAll(all("new"));
    assertEquals(Set.of("new"), rest(walk));
  }

  @Test
  @SideBySide
  void itSeesAnotherClientsWritesThoughMessagesAreSlow() {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis()));
    KeystampCache<String, String> writer = fleet.open(plain());
    var walk = ahead(fleet.open(feed.url(), plain()));
    feed.delay(30);
    writer.putAll(all("new"));
    assertEquals(Set.of("new"), rest(walk));
  }

  @Test
  @SideBySide
  void itSeesAnotherClientsClear() {
    KeystampCache<String, String> writer = fleet.open(plain());
    var walk = ahead(fleet.open(plain()));
    writer.clear();
    assertFalse(walk.hasNext());
  }

  @Test
  @SideBySide
  void itSeesWritesThatHappenedWhileItsJvmWasPaused() {
    KeystampCache<String, String> writer = fleet.open(plain());
    writer.putAll(all("old"));
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis()));
    ChildJvm peer = fleet.own(ChildJvm.start(Peer.class, feed.url()));
    await("a read ahead", () -> peer.ask("walk 400").equals("old") && fleet.calls("pttl") > 100);
    peer.pause();
    feed.delay(3000);
    writer.putAll(all("new"));
    peer.send("step");
    peer.resume();
    assertEquals("new", peer.readLine());
  }

  @Test
  @SideBySide
  void itSeesWritesWhoseMessagesAreLost() {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis()));
    KeystampCache<String, String> writer = fleet.open(plain());
    var walk = ahead(fleet.open(feed.url(), plain()));
    feed.deafen(true);
    writer.putAll(all("new"));
    assertEquals(Set.of("new"), rest(walk));
  }

  @Test
  @SideBySide
  void itSkipsEntriesThatHaveExpiredSince() {
    KeystampCache<String, String> cache =
        fleet.open(Fleet.<String, String>plain().set("ttl", "5s").set("near.max-entries", "1"));
    var walk = ahead(cache);
    await("the entries to expire", () -> fleet.keys("*}:*").isEmpty());
    assertFalse(walk.hasNext());
  }

  @Test
  @SideBySide
  void writersStopPayingSoonAfterAnAbandonedWalk() {
    KeystampCache<String, String> writer = fleet.open(plain());
    var walk = ahead(fleet.open(plain()));
    assertFalse(nobodyHolds());
    await("the holder to leave", this::nobodyHolds);
    writer.putAll(all("new"));
    assertEquals(0, fleet.calls("publish"));
    assertEquals(Set.of("new"), rest(walk));
  }

  @Test
  @SideBySide
  void aShortOrSlowWalkTakesNoLease() {
    KeystampCache<String, String> cache = fleet.open(plain());
    cache.putAll(all("v"));
    var quick = cache.iterator();
    IntStream.range(0, 100).forEach(step -> quick.next());
    var slow = cache.iterator();
    for (int step = 0; step < 200; step++) {
      slow.next();
      Fleet.sleep(3);
    }
    assertEquals(0, fleet.calls("subscribe"));
  }

  @Test
  void itReadsAheadOnACluster() {
    RedisCluster cluster = fleet.own(RedisCluster.start(3));
    KeystampCache<String, String> writer = fleet.open(cluster.url(), plain());
    KeystampCache<String, String> reader = fleet.open(cluster.url(), plain());
    writer.putAll(all("old"));
    var walk = reader.iterator();
    IntStream.range(0, 300).forEach(step -> assertEquals("old", walk.next().getValue()));
    writer.putAll(all("new"));
    for (int step = 300; step < COUNT; step++) {
      assertEquals("new", walk.next().getValue());
    }
    assertFalse(walk.hasNext());
  }
}
