package dev.keystamp.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.SlotMove;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.CacheException;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryExpiredListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Trouble in one part of a cluster stays there. */
class ShardsTest {
  private static final Map<Integer, Row> ROWS =
      IntStream.range(0, 200).boxed().collect(Collectors.toMap(k -> k, k -> Row.settled(k, 1)));

  @RegisterExtension
  static final RedisExtension<RedisCluster> redis =
      RedisExtension.of(
          () ->
              RedisCluster.start(
                  3,
                  0,
                  RedisOptions.defaults()
                      .args("--cluster-require-full-coverage", "no")
                      .args("--cluster-node-timeout", "15000")));

  @Test
  void anIndexedCacheSpreadsEvenlyWithItsIndexKeys() {
    try (KeystampCacheManager manager = Managers.open(redis.url(), "timeout=30s")) {
      KeystampCache<Integer, Row> cache = manager.createCache("spread", Managers.indexed());
      cache.putAll(
          IntStream.range(0, 3000)
              .boxed()
              .collect(Collectors.toMap(k -> k, k -> Row.settled(k, 1))));

      for (RedisServer master : redis.get().masters()) {
        Set<String> emails = master.call(admin -> admin.keys("keystamp:spread:*#u:email:*"));
        assertThat(keysOn(master, "spread")).hasSizeBetween(850, 1150).hasSameSizeAs(emails);
      }
      manager.destroyCache("spread");
    }
  }

  @Test
  void aDeadShardAffectsOnlyItsKeys() {
    RedisServer shard = redis.get().masters().get(0);
    try (KeystampCacheManager manager = Managers.open(redis.url(), "timeout=1s")) {
      KeystampCache<Integer, Row> cache = manager.createCache("dead", Managers.indexed());
      cache.putAll(ROWS);
      Set<Integer> its = keysOn(shard, "dead");
      Map<Integer, Row> others = new HashMap<>(ROWS);
      others.keySet().removeAll(its);
      int gone = its.iterator().next();
      int kept = others.keySet().iterator().next();

      shard.freeze();
      try {
        assertThat(cache.getAll(ROWS.keySet())).isEqualTo(others);
        assertThatThrownBy(() -> cache.remove(gone)).isInstanceOf(CacheException.class);
        assertThat(cache.getOrLoad(gone, key -> Row.settled(key, 2)).revision()).isEqualTo(2);
        cache.put(kept, Row.settled(kept, 3));
        assertThat(cache.getBy(Row.BY_EMAIL, "" + kept).revision()).isEqualTo(3);
        assertThat(cache.getAllBy(Row.BY_TEAM, kept % Row.TEAMS)).containsKey(kept);
        cache.remove(kept);
        // The dead shard may have another row with this unique key, which would outlive the call.
        assertThatThrownBy(() -> cache.put(kept, Row.settled(kept, 2)))
            .isInstanceOf(CacheException.class);
      } finally {
        shard.thaw();
      }
      Await.until("the shard", () -> cache.getAll(its).size() >= its.size() - 1);
      assertThat(cache.get(gone)).isNull();
    }
  }

  /** The node is well, so no breaker opens, and each try to repair a failed write times out. */
  @Test
  void slotsThatStayHalfMovedDoNotMultiplyTheTimeOut() {
    RedisServer source = redis.get().masters().get(1);
    RedisServer target = redis.get().masters().get(2);
    try (KeystampCacheManager manager = Managers.open(redis.url(), "timeout=" + Limits.TIMEOUT)) {
      KeystampCache<Integer, Row> cache = Managers.rows(manager, "moving");
      Await.until("the rows", () -> catchThrowable(() -> cache.putAll(ROWS)) == null);
      Set<Integer> its = keysOn(source, "moving");
      List<SlotMove> moves = new ArrayList<>();
      namesOn(source, "moving")
          .map(RedisCluster::slotOf)
          .distinct()
          .forEach(slot -> moves.add(redis.get().beginMove(slot, target)));
      moves.forEach(move -> move.moveKeys(1));
      assertThatThrownBy(() -> cache.invalidateAll(its)).isInstanceOf(CacheException.class);

      List<CompletableFuture<Duration>> reads =
          Stream.generate(() -> timed(() -> assertThat(cache.getAll(its)).isEmpty()))
              .limit(8)
              .toList();
      assertThat(reads.stream().map(CompletableFuture::join))
          .allMatch(time -> time.compareTo(Limits.deadline(Call.Op.READ)) < 0);

      moves.forEach(SlotMove::finish);
      Await.until(
          "the other rows", () -> cache.getAll(ROWS.keySet()).size() == ROWS.size() - its.size());
      assertThat(cache.getAll(its)).isEmpty();
    }
  }

  /** Redis cannot move a key that the target has too, and the resharding tool then stops. */
  @Test
  void bookkeepingThatIsStillToMoveIsNotMadeAgainOnTheTarget() {
    CacheEntryExpiredListener<Integer, Row> listener = events -> {};
    try (KeystampCacheManager manager = Managers.open(redis.url())) {
      KeystampCache<Integer, Row> cache =
          manager.createCache(
              "kept",
              Managers.indexed()
                  .setTtl(Caches.TTL)
                  .addCacheEntryListenerConfiguration(
                      new MutableCacheEntryListenerConfiguration<>(
                          () -> listener, null, false, false)));
      Await.until("the shards", () -> catchThrowable(cache::clear) == null);
      cache.getOrLoadBy(Row.BY_EMAIL, "1", email -> null, Row::key);
      cache.put(1, ROWS.get(1));
      RedisServer source =
          redis.get().masters().stream()
              .filter(master -> !keysOn(master, "kept").isEmpty())
              .findAny()
              .orElseThrow();
      RedisServer target =
          redis.get().masters().stream().filter(other -> other != source).findAny().orElseThrow();
      int slot = RedisCluster.slotOf(namesOn(source, "kept").findAny().orElseThrow());
      SlotMove move = redis.get().beginMove(slot, target);
      List<String> names = new ArrayList<>(source.call(c -> c.clusterGetKeysInSlot(slot, 100)));
      List<String> last = names.stream().filter(n -> n.matches(".*#(journal|due|x:.*)")).toList();
      assertThat(last).hasSize(3);
      names.removeAll(last);
      names.forEach(
          name -> source.call(c -> c.migrate(target.host(), target.port(), name, 0, 9000)));

      cache.put(1, Row.settled(1, 2));

      List<String> arrived = target.call(c -> c.clusterGetKeysInSlot(slot, 100));
      assertThat(arrived).doesNotContainAnyElementsOf(last);
      move.finish();
      assertThat(cache.get(1).revision()).isEqualTo(2);
    }
  }

  private static CompletableFuture<Duration> timed(Runnable call) {
    return CompletableFuture.supplyAsync(
        () -> {
          long start = System.nanoTime();
          call.run();
          return Duration.ofNanos(System.nanoTime() - start);
        },
        task -> new Thread(task).start());
  }

  private static Stream<String> namesOn(RedisServer master, String cache) {
    return master.call(admin -> admin.keys("keystamp:" + cache + ":*}:*")).stream();
  }

  private static Set<Integer> keysOn(RedisServer master, String cache) {
    return namesOn(master, cache)
        .map(name -> Integer.valueOf(name.substring(name.lastIndexOf(':')).replaceAll("\\D", "")))
        .collect(Collectors.toSet());
  }
}
