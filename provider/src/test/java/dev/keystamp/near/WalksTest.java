package dev.keystamp.near;

import static dev.keystamp.near.Fleet.plain;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import javax.cache.Cache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Walks over a whole cache: their round trips, and changes of server under way. */
class WalksTest {
  private static final int COUNT = 10_000;
  private static final Map<Integer, String> ALL =
      IntStream.range(0, COUNT).boxed().collect(toMap(key -> key, key -> "v" + key));

  @RegisterExtension final Fleet fleet = new Fleet();

  private KeystampCache<Integer, String> filled(String url) {
    KeystampConfiguration<Integer, String> keeping = plain();
    KeystampCache<Integer, String> cache = fleet.open(url, keeping.set("after-failover", "keep"));
    cache.putAll(ALL);
    return cache;
  }

  /** Takes one entry, makes the change, and expects each of the others once. */
  private static void assertSurvives(Cache<Integer, String> cache, Runnable change) {
    Iterator<Cache.Entry<Integer, String>> walk = cache.iterator();
    List<Integer> keys = new ArrayList<>(List.of(walk.next().getKey()));
    change.run();
    walk.forEachRemaining(entry -> keys.add(entry.getKey()));
    assertThat(keys.size()).isEqualTo(COUNT);
    assertThat(Set.copyOf(keys).size()).isEqualTo(COUNT);
  }

  @Test
  @SideBySide
  void tenThousandEntriesTakeAtMost25RoundTripsAndNoLease() {
    FaultProxy link = fleet.own(FaultProxy.start(fleet.redis()));
    KeystampCache<Integer, String> cache = filled(link.url());
    Map<Integer, String> found = new HashMap<>();

    int trips = link.roundTrips(() -> cache.forEach(e -> found.put(e.getKey(), e.getValue())));

    assertThat(found).isEqualTo(ALL);
    assertThat(trips).isLessThanOrEqualTo(25);
    assertThat(fleet.calls("subscribe")).isZero();
  }

  @Test
  @SideBySide
  void aSmallCacheAmongManyKeysIsFoundInLargeSteps() {
    KeystampCache<Integer, String> cache = fleet.open(plain());
    IntStream.range(0, 10).forEach(key -> cache.put(key, "v"));
    fleet.redis().call(jedis -> jedis.eval("for i = 1, 100000 do redis.call('SET', i, i) end"));
    long scans = fleet.calls("scan");

    assertThat(cache).hasSize(10);
    assertThat(fleet.calls("scan") - scans).isLessThanOrEqualTo(2 * 27);
  }

  @Test
  @SideBySide
  void anIteratorAndRemoveAllSurviveAFailoverAndASlotsMove() {
    RedisCluster cluster = fleet.own(RedisCluster.start(3, 1));
    KeystampCache<Integer, String> cache = filled(cluster.url());
    assertSurvives(cache, () -> cluster.masters().forEach(cluster::failover));

    int slot = Fleet.engineOf(cache).store().partitions().get(5).hashSlot();
    assertSurvives(cache, () -> cluster.moveSlot(slot, otherThan(cluster, slot)));

    AtomicBoolean moved = new AtomicBoolean();
    Ears<Integer, String> ears =
        new Ears<Integer, String>()
            .first(
                event -> {
                  if (moved.compareAndSet(false, true)) {
                    cluster.moveSlot(slot, otherThan(cluster, slot));
                  }
                })
            .on(cache, true);
    cache.removeAll();
    assertThat(ears.heard().size()).isEqualTo(COUNT);
  }

  private static RedisServer otherThan(RedisCluster cluster, int slot) {
    RedisServer owner = cluster.masterOf(slot);
    return cluster.masters().stream().filter(node -> !node.equals(owner)).findAny().orElseThrow();
  }

  @Test
  @SideBySide
  void anIteratorWaitsOutARestart() {
    RedisServer redis = fleet.redis();
    KeystampCache<Integer, String> cache = filled(redis.url());
    redis.call(jedis -> jedis.save());
    List<CompletableFuture<Void>> restarts = new ArrayList<>();
    assertSurvives(
        cache,
        () -> {
          redis.kill();
          restarts.add(CompletableFuture.runAsync(redis::restart, Fleet::aside));
        });
    restarts.forEach(CompletableFuture::join);
  }

  /** Sweeps use these pages. No call fails here, so only the server's identity shows the change. */
  @Test
  @SideBySide
  void pagesStartAgainAfterARestartBetweenTwoSteps() {
    KeystampCache<Integer, String> cache = filled(fleet.redis().url());
    Store store = Fleet.engineOf(cache).store();
    Pages pages = store.allKeys(store.partitions());
    Set<Bytes> keys = new HashSet<>();
    for (int step = 0; step < 3; step++) {
      pages.next().forEach(key -> keys.add(key.bytes()));
    }
    fleet.redis().call(jedis -> jedis.save());
    fleet.redis().kill();
    fleet.redis().restart();
    Await.until("the cache to be back", () -> cache.get(1) != null);

    while (!pages.finished()) {
      pages.next().forEach(key -> keys.add(key.bytes()));
    }
    assertThat(keys.size()).isGreaterThanOrEqualTo(COUNT);
  }

  @Test
  @SideBySide
  void anIteratorThatCannotGoOnThrowsThoughReadsWouldMiss() {
    KeystampConfiguration<Integer, String> impatient = plain();
    KeystampCache<Integer, String> cache = fleet.open(impatient.set("lease.wait", "200ms"));
    cache.putAll(ALL);
    Iterator<Cache.Entry<Integer, String>> walk = cache.iterator();
    walk.next();
    fleet.redis().kill();

    assertThatThrownBy(() -> walk.forEachRemaining(entry -> {}))
        .isInstanceOf(RedisUnavailableException.class);
    assertThat(cache.get(1)).isNull();
  }
}
