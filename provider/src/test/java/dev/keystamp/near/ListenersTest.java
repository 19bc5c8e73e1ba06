package dev.keystamp.near;

import static dev.keystamp.near.Fleet.engineOf;
import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.near;
import static dev.keystamp.near.Fleet.pass;
import static dev.keystamp.near.Fleet.plain;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Created, updated and removed events between clients. */
class ListenersTest {
  @RegisterExtension final Fleet fleet = new Fleet();

  @Test
  @SideBySide
  void anotherJvmHearsOfEachRemovalAndExpiryWithItsValue() {
    KeystampCache<String, String> writer = fleet.open(plain());
    ChildJvm peer = fleet.own(ChildJvm.start(Peer.class, fleet.redis().url()));
    writer.putAll(Map.of("a", "1", "b", "2"));
    peer.ask("listen");

    writer.removeAll();
    writer.put("c", "3", Duration.ofMillis(100));
    peer.ask("events 4");
    writer.put("end", "4");
    assertThat(Stream.of(peer.ask("events 5").split(",")).sorted().toList())
        .isEqualTo(
            List.of(
                "CREATED c 3 -",
                "CREATED end 4 -",
                "EXPIRED c 3 3",
                "REMOVED a 1 1",
                "REMOVED b 2 2"));

    Ears<String, String> ears = new Ears<String, String>().on(writer);
    peer.ask("swap end 5");
    ears.expect("UPDATED end 5 4");
  }

  @Test
  @SideBySide
  void invalidationsAndLostUniqueKeysAreRemovals() {
    KeystampCache<Long, Member> writer = fleet.open(Member.indexed(plain()));
    Ears<Long, Member> ears = new Ears<Long, Member>().on(fleet.open(plain()));
    Ears<Long, Member> own = new Ears<Long, Member>().on(writer);
    writer.put(1L, Member.ADA);
    writer.invalidate(1L);
    writer.put(2L, Member.ADA);
    writer.put(3L, Member.ADA);
    writer.removeAllBy(Member.BY_TEAM, Member.ADA.team());
    assertThat(own.await(6)).isEqualTo(ears.await(6));
    assertThat(ears.await(6).stream().map(event -> event.split(" Member")[0]).toList())
        .isEqualTo(
            List.of("CREATED 1", "REMOVED 1", "CREATED 2", "REMOVED 2", "CREATED 3", "REMOVED 3"));
  }

  @Test
  @SideBySide
  void oldValuesGoOnlyToListenersThatAsk() {
    KeystampCache<String, String> writer = fleet.open(plain());
    Ears<String, String> asking = new Ears<String, String>().on(fleet.open(plain()));
    Ears<String, String> modest = new Ears<>();
    fleet
        .<String, String>open(plain())
        .registerCacheEntryListener(modest.configuration(false, false));

    writer.put("k", "1");
    writer.replace("k", "2");
    writer.putIfAbsent("k", "refused");
    writer.remove("absent");
    writer.remove("k");
    writer.getOrLoad("k", key -> "loaded");
    assertThat(writer.get("k")).isEqualTo("loaded");
    writer.clear();
    writer.put("end", "3");

    asking.expect(
        "CREATED k 1 -", "UPDATED k 2 1", "REMOVED k 2 2", "CREATED k loaded -", "CREATED end 3 -");
    modest.expect(
        "CREATED k 1 -",
        "UPDATED k 2 -",
        "REMOVED k null -",
        "CREATED k loaded -",
        "CREATED end 3 -");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @SideBySide
  void theWriterHearsOfItsOwnChangeOnce(boolean synchronous) {
    KeystampCache<String, String> writer = fleet.open(plain());
    KeystampCache<String, String> other = fleet.open(plain());
    Ears<String, String> own = new Ears<String, String>().on(writer, synchronous);
    writer.put("k", "alone");
    new Ears<String, String>().on(other);
    writer.put("k", "in company");
    if (synchronous) {
      assertThat(own.heard().size()).isEqualTo(2);
    }
    other.put("end", "1");
    own.expect("CREATED k alone -", "UPDATED k in company alone", "CREATED end 1 -");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @SideBySide
  void anOwnChangeDoesNotOvertakeAnOlderOneFromElsewhere(boolean synchronous) {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis())).delay(100);
    KeystampCache<String, String> here = fleet.open(feed.url(), plain());
    Ears<String, String> ears =
        new Ears<String, String>()
            .first(event -> Fleet.sleep(event.getValue().equals("1") ? 250 : 0))
            .on(here, synchronous);

    KeystampCache<String, String> there = fleet.open(plain());
    here.put("warm", "0");
    there.put("k", "1");
    here.put("k", "2");
    ears.expect("CREATED warm 0 -", "CREATED k 1 -", "UPDATED k 2 1");
  }

  @Test
  @SideBySide
  void aNewerChangeFromElsewhereDoesNotOvertakeAnOwnOne() {
    KeystampCache<String, String> here = fleet.open(plain());
    KeystampCache<String, String> there = fleet.open(plain());
    Ears<String, String> second = new Ears<>();
    new Ears<String, String>()
        .first(
            event -> {
              if (event.getValue().equals("1")) {
                there.put("k", "2");
                there.put("marker", "3");
                Await.until("the marker", () -> second.heard().contains("CREATED marker 3 -"));
              }
            })
        .on(here, true);
    second.on(here);

    here.put("k", "1");
    second.expect("CREATED marker 3 -", "CREATED k 1 -", "UPDATED k 2 1");
  }

  @Test
  @SideBySide
  void everyListenerSeesTheSameUnbrokenHistoryOfAContendedKey() {
    List<KeystampCache<String, String>> caches = List.of(fleet.open(plain()), fleet.open(plain()));
    Ears<String, String> first = new Ears<String, String>().on(caches.get(0), true);
    Ears<String, String> second = new Ears<String, String>().on(caches.get(1));
    Ears<String, String> bystander = new Ears<String, String>().on(fleet.open(plain()));
    AtomicInteger values = new AtomicInteger();
    Stream.of(0, 0, 1, 1)
        .map(
            client ->
                CompletableFuture.runAsync(
                    () -> {
                      for (int i = 0; i < 50; i++) {
                        caches.get(client).put("k", "" + values.incrementAndGet());
                      }
                    },
                    Fleet::aside))
        .toList()
        .forEach(CompletableFuture::join);

    List<String> history = bystander.await(200);
    for (int i = 1; i < history.size(); i++) {
      assertThat(history.get(i).split(" ")[3]).isEqualTo(history.get(i - 1).split(" ")[2]);
    }
    assertThat(first.await(200)).isEqualTo(history);
    assertThat(second.await(200)).isEqualTo(history);
  }

  @Test
  @SideBySide
  void aStuckListenerHoldsUpNeitherWritersNorOtherListeners() {
    KeystampCache<String, String> writer = fleet.open(plain());
    KeystampCache<String, String> holder = fleet.open(near());
    CountDownLatch go = new CountDownLatch(1);
    Ears<String, String> stuck =
        new Ears<String, String>().first(event -> pass(go)).on(holder, true);
    Ears<String, String> quick = new Ears<String, String>().on(holder);
    writer.put("k", "0");
    for (int round = 1; round <= 20; round++) {
      String value = "" + round;
      hold(holder, "k");
      writer.put("k", value);
      assertThat(holder.get("k")).isEqualTo(value);
    }
    List<String> all = quick.await(21);
    assertThat(stuck.heard()).isEmpty();
    go.countDown();
    assertThat(stuck.await(21)).isEqualTo(all);
  }

  @Test
  @SideBySide
  void aFullQueueDropsNewEventsAndRecovers() {
    KeystampCache<Integer, byte[]> writer =
        fleet.open(Fleet.<Integer, byte[]>plain().set("compress-above", "none"));
    KeystampCache<Integer, byte[]> cache = fleet.open(plain());
    AtomicInteger dropped = new AtomicInteger();
    engineOf(cache)
        .statistics()
        .observe(
            new CacheObserver() {
              @Override
              public void droppedEvent() {
                dropped.incrementAndGet();
              }
            });
    CountDownLatch go = new CountDownLatch(1);
    Ears<Integer, byte[]> stuck = new Ears<Integer, byte[]>().first(event -> pass(go));
    cache.registerCacheEntryListener(stuck.configuration(false, false));
    Ears<Integer, byte[]> quick = new Ears<>();
    cache.registerCacheEntryListener(quick.configuration(false, false));
    byte[] large = new byte[4 << 20];
    for (int i = 1; i <= 18; i++) {
      writer.put(1, large);
      quick.await(i);
    }
    assertThat(dropped.get()).as("15 fit into 64 MB").isEqualTo(3);
    go.countDown();
    stuck.await(15);
    writer.put(2, new byte[1]);
    assertThat(stuck.await(16).get(15)).isEqualTo("CREATED 2 bytes -");
  }

  @Test
  @SideBySide
  void aFilterAndAFailureAffectOnlyTheirOwnEvent() {
    KeystampCache<String, String> writer = fleet.open(plain());
    Ears<String, String> ears =
        new Ears<String, String>().first(event -> Integer.parseInt(event.getValue()));
    fleet
        .<String, String>open(plain())
        .registerCacheEntryListener(
            new MutableCacheEntryListenerConfiguration<>(
                () -> ears, () -> event -> !event.getKey().equals("filtered"), false, true));
    writer.put("filtered", "1");
    writer.put("failing", "no number");
    writer.put("k", "2");
    ears.expect("CREATED k 2 -");
  }

  @Test
  @SideBySide
  void aDisconnectionLosesItsEventsAndRepeatsNone() {
    FaultProxy network = fleet.own(FaultProxy.start(fleet.redis()));
    KeystampCache<String, String> writer = fleet.open(plain());
    Ears<String, String> ears = new Ears<String, String>().on(fleet.open(network.url(), plain()));
    writer.put("before", "1");
    ears.await(1);
    network.cut();
    Await.until("the cut", () -> channels().isEmpty());
    writer.put("during", "2");
    network.heal();
    Await.until("the new subscription", () -> !channels().isEmpty());
    writer.put("after", "3");
    ears.expect("CREATED before 1 -", "CREATED after 3 -");
  }

  @Test
  @SideBySide
  void aFlushLosesNoLaterEvent() {
    KeystampCache<String, String> writer = fleet.open(plain());
    Ears<String, String> ears = new Ears.ForExpiry<String, String>().on(fleet.open(plain()));
    fleet.redis().flushAll();
    writer.put("k", "1", Duration.ofMillis(50));
    ears.expect("CREATED k 1 -", "EXPIRED k 1 1");
  }

  @Test
  @SideBySide
  void publishingEndsWithTheLastListener() {
    KeystampCache<String, String> writer = fleet.open(plain());
    KeystampCache<String, String> cache = fleet.open(plain());
    CacheEntryListenerConfiguration<String, String> listener =
        new Ears.ForExpiry<String, String>().configuration(true, false);
    cache.registerCacheEntryListener(listener);
    cache.deregisterCacheEntryListener(listener);
    KeystampCache<String, String> closed = fleet.open(plain());
    new Ears<String, String>().on(closed);
    closed.close();
    writer.get("k"); // A manager's first call tries out PUBLISH.
    long published = fleet.calls("publish");

    writer.put("k", "1", Duration.ofHours(1));
    assertThat(fleet.calls("publish")).isEqualTo(published);
    assertThat(fleet.keys("*#?*")).isEmpty();
    Await.until("the subscriptions to end", () -> channels().isEmpty());
  }

  private List<String> channels() {
    return fleet.redis().call(jedis -> jedis.pubsubChannels());
  }

  @Test
  @SideBySide
  void aSecondInvalidationReachesTheListenersOfItsOwnJvm() {
    KeystampCache<String, String> cache =
        fleet.open(Fleet.<String, String>plain().set("invalidate-again-after", "1s"));
    Ears<String, String> own = new Ears<String, String>().on(cache);

    cache.invalidate("k");
    cache.put("k", "old");

    own.expect("CREATED k old -", "REMOVED k old old");
  }
}
