package dev.keystamp.async;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.AsyncKeystampCache;
import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

class AsyncSchedulingTest extends AsyncFixture {
  private static final int CAPACITY = 65_536;

  /** Keeps a key's later calls waiting until the gate opens. */
  private CompletionStage<Object> occupy(AsyncKeystampCache<Long, Integer> cache, long key) {
    CountDownLatch running = new CountDownLatch(1);
    CompletionStage<Object> stage =
        cache.invoke(key, (entry, args) -> gated(running, null).apply(entry));
    await(running);
    return stage;
  }

  @Test
  void callsThatNobodyWaitsForBehaveAsIfMadeOneByOne() {
    AsyncKeystampCache<Long, Integer> cache = this.<Integer>cache().async();
    Map<Long, Integer> model = new HashMap<>();
    List<Integer> expected = new ArrayList<>();
    List<CompletionStage<Integer>> reads = new ArrayList<>();
    Random random = new Random(7);

    for (int i = 0; i < 2000; i++) {
      long key = random.nextInt(6);
      switch (random.nextInt(6)) {
        case 0, 1 -> {
          cache.put(key, i);
          model.put(key, i);
        }
        case 2 -> {
          cache.putAll(Map.of(key, i, key + 1, -i));
          model.putAll(Map.of(key, i, key + 1, -i));
        }
        case 3 -> {
          cache.invalidate(key);
          model.remove(key);
        }
        default -> {
          reads.add(cache.get(key));
          expected.add(model.get(key));
        }
      }
    }

    assertThat(reads.stream().map(AsyncFixture::result)).containsExactlyElementsOf(expected);
  }

  @Test
  void callsWithoutAKeyKeepTheirPlaceAmongWrites() {
    Index<Integer, Integer> byParity = Index.nonUnique("parity", number -> number % 2);
    AsyncKeystampCache<Long, Integer> cache =
        cache(new KeystampConfiguration<Long, Integer>().addIndex(byParity)).async();
    occupy(cache, 1);

    cache.put(1L, 1);
    CompletionStage<Map<Long, Integer>> odd = cache.getAllBy(byParity, 1);
    assertThat(result(cache.putIfAbsent(4L, 4))).isTrue();
    gate.countDown();
    assertThat(result(odd)).isEqualTo(Map.of(1L, 1));

    for (int i = 0; i < 50; i++) {
      cache.put(1L, i);
      cache.clear();
      cache.put(2L, i);
      assertThat(result(cache.getAll(Set.of(1L, 2L)))).isEqualTo(Map.of(2L, i));
    }
  }

  @Test
  void slowLoadersStarveNeitherPlainCallsNorHitsNorOtherCaches() {
    AsyncKeystampCache<Long, Integer> cache = this.<Integer>cache().async();
    CountDownLatch allThreadsTaken = new CountDownLatch(128);
    List<CompletionStage<Integer>> loads = new ArrayList<>();
    for (long key = 0; key < 200; key++) {
      loads.add(cache.getOrLoad(key, gated(allThreadsTaken, 1)));
    }
    await(allThreadsTaken);

    result(cache.put(-1L, 5));
    assertThat(result(cache.getOrLoad(-1L, key -> 0))).isEqualTo(5);
    assertThat(result(this.<Integer>cache().async().getOrLoad(1L, key -> 6))).isEqualTo(6);

    gate.countDown();
    assertThat(loads).allSatisfy(load -> assertThat(result(load)).isEqualTo(1));
  }

  @Test
  void blockingCallbacksStallNoOtherCall() {
    KeystampCache<Long, Integer> blocking = cache();
    AsyncKeystampCache<Long, Integer> cache = blocking.async();
    CountDownLatch attached = new CountDownLatch(1);
    cache.invoke(
        1L,
        (entry, args) -> {
          await(attached);
          return null;
        });
    CountDownLatch allBlocked = new CountDownLatch(200);
    for (int i = 0; i < 200; i++) {
      cache.put(1L, i).thenApply(gated(allBlocked, null));
    }

    attached.countDown();
    await(allBlocked);

    assertThat(result(cache.get(1L))).isEqualTo(199);
    assertThat(blocking.get(1L)).isEqualTo(199);
  }

  @Test
  void aFullQueueRefusesAtOnceAndClosingFailsWhatIsLeft() {
    KeystampCache<Long, Integer> blocking = cache();
    AsyncKeystampCache<Long, Integer> cache = blocking.async();
    CompletionStage<Object> stuck = occupy(cache, 1);
    CompletionStage<Integer> last = null;
    for (int i = 0; i < CAPACITY; i++) {
      last = cache.get(1L);
    }

    result(cache.put(2L, 2));
    CompletableFuture<Integer> refused = cache.get(2L).toCompletableFuture();
    assertThat(refused).isCompletedExceptionally();
    assertThat(failure(refused))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll(blocking.getName(), "65536", "changed nothing");

    manager.close();
    assertThat(failure(stuck)).hasMessageEndingWith("was closed while this call ran");
    assertThat(failure(last)).hasMessageEndingWith("was closed before this call began");
  }

  @Test
  void aCallThatCannotStartInTimeFailsAndIsNeverRun() {
    AsyncKeystampCache<Long, Integer> cache =
        cache(new KeystampConfiguration<Long, Integer>().set("lease.wait", "1s")).async();
    occupy(cache, 1);

    assertThat(failure(cache.put(1L, 1))).hasMessageContaining("lease.wait");
    gate.countDown();

    assertThat(result(cache.get(1L))).isNull();
  }

  @Test
  void closingLetsAcceptedWritesFinishAlsoCancelledOnes() {
    KeystampCache<Long, Integer> blocking = cache();
    blocking.put(1L, -1);
    for (int i = 0; i < 30; i++) {
      blocking.async().put(1L, i).toCompletableFuture().cancel(true);
    }

    blocking.close();

    assertThat(manager.createCache(blocking.getName(), new KeystampConfiguration<>()).get(1L))
        .isEqualTo(29);
  }
}
