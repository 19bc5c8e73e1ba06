package dev.keystamp.async;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.AsyncKeystampCache;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.jcache.ManagedCache;
import dev.keystamp.internal.store.Store;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** Calls that share a round trip and a thread, and still do not share their fate. */
class AsyncBatchesTest extends AsyncFixture {
  private static KeystampCacheManager connect(String url, String... settings) {
    Properties properties = new Properties();
    properties.setProperty("keystamp.timeout", "1m");
    for (String setting : settings) {
      properties.setProperty("keystamp." + setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    return new KeystampCachingProvider().getCacheManager(URI.create(url), null, properties);
  }

  private static <T> List<CompletionStage<T>> atOnce(
      int count, LongFunction<CompletionStage<T>> call) {
    return LongStream.range(0, count).mapToObj(call).toList();
  }

  private static <T> List<T> results(List<CompletionStage<T>> stages) {
    return stages.stream().map(stage -> stage.toCompletableFuture().join()).toList();
  }

  @Test
  void twoThousandCallsAtOnceTakeAtMostFourRoundTrips() {
    try (FaultProxy link = FaultProxy.start(redis.get());
        KeystampCacheManager far = connect(link.url())) {
      AsyncKeystampCache<Long, Long> cache =
          far.createCache("far", new KeystampConfiguration<Long, Long>()).async();
      List<Long> values = LongStream.range(0, 2000).map(key -> -key).boxed().toList();
      List<Runnable> rounds =
          List.of(
              () -> results(atOnce(2000, key -> cache.put(key, -key))),
              () -> assertThat(results(atOnce(2000, cache::get))).isEqualTo(values),
              () -> assertThat(results(atOnce(2000, cache::containsKey))).containsOnly(true),
              () ->
                  assertThat(results(atOnce(2000, key -> cache.getOrLoad(key, missing -> 1L))))
                      .isEqualTo(values),
              () -> assertThat(results(atOnce(2000, cache::getAndRemove))).isEqualTo(values));
      // Opening a connection, and loading a script, take round trips of their own.
      link.delay(Duration.ofMillis(5));
      rounds.forEach(Runnable::run);
      link.heal();

      assertThat(rounds.stream().map(link::roundTrips).toList()).allMatch(trips -> trips <= 4);
    }
  }

  @Test
  void aCallbackMayWaitForTheLaterStagesOfItsOwnBatch() {
    try (FaultProxy link = FaultProxy.start(redis.get());
        KeystampCacheManager far = connect(link.url())) {
      AsyncKeystampCache<Long, Long> cache =
          far.createCache("callbacks", new KeystampConfiguration<Long, Long>()).async();
      result(cache.put(0L, 0L));
      CountDownLatch all = new CountDownLatch(100);
      link.stall();
      List<CompletionStage<Void>> callbacks =
          atOnce(
              100,
              key ->
                  cache
                      .get(key)
                      .thenRun(
                          () -> {
                            all.countDown();
                            await(all);
                          }));
      link.heal();

      callbacks.forEach(AsyncFixture::result);
      assertThat(all.getCount()).isZero();
    }
  }

  @Test
  void writesThatWaitForLocksHoldUpNoOtherCall() {
    KeystampCache<Long, Integer> here = cache();
    AsyncKeystampCache<Long, Integer> cache = here.async();
    try (KeystampCacheManager other = connect(redis.url())) {
      List<CompletionStage<Object>> processors = new ArrayList<>();
      CountDownLatch locked = new CountDownLatch(64);
      AsyncKeystampCache<Long, Integer> there =
          other.createCache(here.getName(), new KeystampConfiguration<Long, Integer>()).async();
      for (long key = 0; key < 64; key++) {
        processors.add(
            there.invoke(
                key,
                (entry, arguments) -> {
                  entry.setValue(gated(locked, 1).apply(entry));
                  return null;
                }));
      }
      await(locked);
      List<CompletionStage<Integer>> waiting = atOnce(64, key -> cache.getAndPut(key, 2));
      CompletionStage<Integer> behind = cache.get(0L);

      for (long key = 100; key < 110; key++) {
        assertThat(result(cache.putIfAbsent(key, 3))).isTrue();
        assertThat(result(cache.get(key))).isEqualTo(3);
      }
      assertThat(waiting).noneMatch(stage -> stage.toCompletableFuture().isDone());
      gate.countDown();
      processors.forEach(AsyncFixture::result);
      assertThat(results(waiting)).containsOnly(1);
      assertThat(result(behind)).isEqualTo(2);
    }
  }

  @Test
  void valuesBeyondTheBudgetAreRefusedButReadsAndInvalidationsAreNot() {
    byte[] value = new byte[300_000];
    new Random(1).nextBytes(value);
    try (KeystampCacheManager small = connect(redis.url(), "async.max-bytes=1000000")) {
      AsyncKeystampCache<Long, byte[]> cache =
          small.createCache("bytes", new KeystampConfiguration<Long, byte[]>()).async();
      result(cache.put(2L, new byte[] {2}));
      CountDownLatch running = new CountDownLatch(1);
      cache.invoke(1L, (entry, arguments) -> gated(running, null).apply(entry));
      await(running);
      List<CompletionStage<Void>> accepted = atOnce(3, any -> cache.put(1L, value));

      CompletableFuture<Void> refused = cache.put(2L, value).toCompletableFuture();
      assertThat(refused).isCompletedExceptionally();
      assertThat(failure(refused))
          .isInstanceOf(CacheException.class)
          .hasMessageContainingAll("'bytes'", "async.max-bytes", "changed nothing");
      assertThat(result(cache.get(2L))).containsExactly(2);
      result(cache.invalidate(2L));

      gate.countDown();
      results(accepted);
      byte[] larger = new byte[2_000_000];
      new Random(2).nextBytes(larger);
      result(cache.put(2L, larger));
      assertThat(result(cache.get(2L))).isEqualTo(larger);
    }
  }

  @Test
  void aNodeThatIsSilentHoldsUpOnlyItsOwnCalls() {
    try (RedisCluster cluster = RedisCluster.start(3);
        KeystampCacheManager spread = connect(cluster.url())) {
      KeystampCache<Long, Long> blocking =
          spread.createCache(
              "spread", new KeystampConfiguration<Long, Long>().set("on-outage", "throw"));
      AsyncKeystampCache<Long, Long> cache = blocking.async();
      results(atOnce(300, key -> cache.put(key, key)));
      Store store = ((ManagedCache<?, ?>) blocking).engine().store();
      RedisServer silent = cluster.masters().get(0);
      LongFunction<Boolean> affected =
          key -> store.nodeOf(Long.toString(key).getBytes(UTF_8)).equals(silent.address());

      silent.freeze();
      List<CompletionStage<Long>> reads = atOnce(300, cache::get);
      for (int key = 0; key < 300; key++) {
        if (!affected.apply(key)) {
          assertThat(result(reads.get(key))).isEqualTo(key);
        }
      }
      assertThat(reads).anyMatch(stage -> !stage.toCompletableFuture().isDone());
      silent.thaw();
      assertThat(results(reads)).doesNotContainNull();
    }
  }
}
