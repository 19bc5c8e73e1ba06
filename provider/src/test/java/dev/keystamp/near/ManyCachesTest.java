package dev.keystamp.near;

import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.near;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What 500 near caches cost while idle, and at the end. */
class ManyCachesTest {
  @RegisterExtension final Fleet fleet = new Fleet();

  private static List<KeystampCache<Integer, String>> open(KeystampCacheManager manager, int keys) {
    Map<Integer, String> entries = new HashMap<>();
    IntStream.range(0, keys).forEach(key -> entries.put(key, "v"));
    return IntStream.range(0, 500)
        .mapToObj(
            i -> {
              KeystampCache<Integer, String> cache = manager.createCache("c" + i, near());
              cache.putAll(entries);
              cache.getAll(entries.keySet());
              return cache;
            })
        .toList();
  }

  private static long commands(RedisServer server) {
    String stats = server.call(jedis -> jedis.info("stats"));
    return Long.parseLong(stats.replaceAll("(?s).*total_commands_processed:(\\d+).*", "$1"));
  }

  @Test
  @SideBySide
  void idleTrafficStaysUnderAHundredCommandsASecondForEachMaster() {
    RedisCluster cluster = fleet.own(RedisCluster.start(3));
    List<KeystampCache<Integer, String>> caches = open(fleet.manager(cluster.url()), 6);
    caches.forEach(cache -> hold(cache, 0));
    List<RedisServer> masters = cluster.masters();

    long began = System.nanoTime();
    List<Long> before = masters.stream().map(ManyCachesTest::commands).toList();
    Fleet.sleep(2000);
    List<Long> after = masters.stream().map(ManyCachesTest::commands).toList();
    long allowed = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began) / 10;

    for (int i = 0; i < masters.size(); i++) {
      assertThat(after.get(i) - before.get(i)).isLessThan(allowed);
      assertThat(masters.get(i).<Set<String>>call(jedis -> jedis.keys("*}near:*"))).hasSize(1);
    }
  }

  @Test
  @SideBySide
  void allGoOnServingOverASlowLinkAndLeaveTogether() {
    FaultProxy link = fleet.own(FaultProxy.start(fleet.redis()));
    KeystampCacheManager manager = fleet.manager(link.url());
    List<KeystampCache<Integer, String>> caches = open(manager, 1);
    caches.forEach(cache -> hold(cache, 0));
    fleet.evictEntries();
    link.delay(Duration.ofMillis(5));
    long scripts = fleet.calls("evalsha");
    Await.until("more than a lease", () -> fleet.calls("evalsha") > scripts + 4);
    assertThat(caches).allSatisfy(cache -> assertThat(hold(cache, 0)).isEqualTo("v"));

    assertThat(link.roundTrips(manager::close)).isLessThanOrEqualTo(4);
  }

  /** The test's own time limit is shorter than one time-out. */
  @Test
  @SideBySide
  void closingWaitsForNoTimeOut() {
    FaultProxy link = fleet.own(FaultProxy.start(fleet.redis()));
    KeystampCacheManager manager = fleet.manager(link.url(), "timeout=5m");
    for (int i = 0; i < 20; i++) {
      KeystampCache<Integer, String> cache = manager.createCache("c" + i, near());
      new Ears.ForExpiry<Integer, String>().on(cache);
      cache.put(0, "v");
      hold(cache, 0);
      cache.clear();
    }
    link.blackHole();

    manager.close();

    assertThat(manager.isClosed()).isTrue();
  }
}
