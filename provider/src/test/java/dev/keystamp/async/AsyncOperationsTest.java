package dev.keystamp.async;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.AsyncKeystampCache;
import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import javax.cache.CacheException;
import javax.cache.integration.CacheLoader;
import org.junit.jupiter.api.Test;

class AsyncOperationsTest extends AsyncFixture {

  @Test
  void writesAndReadsAsTheBlockingFormsDo() {
    AsyncKeystampCache<Long, String> cache = this.<String>cache().async();

    assertThat(result(cache.putIfAbsent(1L, "a"))).isTrue();
    assertThat(result(cache.putIfAbsent(1L, "x"))).isFalse();
    assertThat(result(cache.getAndPut(1L, "b"))).isEqualTo("a");
    assertThat(result(cache.replace(1L, "x", "y"))).isFalse();
    assertThat(result(cache.replace(1L, "b", "c"))).isTrue();
    assertThat(result(cache.replace(2L, "x"))).isFalse();
    assertThat(result(cache.getAndReplace(1L, "d"))).isEqualTo("c");
    long version = result(cache.putVersioned(1L, "e"));
    assertThat(result(cache.getVersioned(1L)).version()).isEqualTo(version);
    assertThat(result(cache.replaceIfVersion(1L, version, "f"))).isTrue();
    assertThat(result(cache.removeIfVersion(1L, version))).isFalse();
    assertThat(result(cache.<String>invoke(1L, (e, args) -> e.getValue() + args[0], "!")))
        .isEqualTo("f!");
    assertThat(result(cache.remove(1L, "x"))).isFalse();
    assertThat(result(cache.getAndRemove(1L))).isEqualTo("f");
    assertThat(result(cache.putIfNewer(1L, "g", 5))).isTrue();
    assertThat(result(cache.removeIfNewer(1L, 4))).isFalse();
    assertThat(result(cache.remove(1L))).isTrue();
    assertThat(result(cache.containsKey(1L))).isFalse();

    cache.putAll(Map.of(1L, "a", 2L, "b", 3L, "c", 4L, "d"));
    cache.removeAll(Set.of(1L));
    cache.invalidate(2L);
    cache.invalidateAll(List.of(3L));
    assertThat(result(cache.getAll(Set.of(1L, 2L, 3L, 4L)))).isEqualTo(Map.of(4L, "d"));
    cache.removeAll();
    assertThat(result(cache.get(4L))).isNull();
  }

  @Test
  void givesEntriesTheLifeThatTheCallerNames() {
    KeystampCache<Long, String> blocking = cache();
    AsyncKeystampCache<Long, String> cache = blocking.async();
    Duration life = Duration.ofMinutes(5);

    result(cache.put(1L, "a", life));
    result(cache.getOrLoad(2L, life, id -> "b"));
    result(cache.getOrLoadAsync(3L, life, id -> completedFuture("c")));
    assertThat(blocking).hasSize(3);

    try (var client = redis.get().client()) {
      assertThat(client.keys("*" + blocking.getName() + ":{*}:*").stream().map(client::ttl))
          .hasSize(3)
          .allSatisfy(seconds -> assertThat(seconds).isBetween(200L, 300L));
    }
  }

  @Test
  void looksUpAndLoadsByIndex() {
    Index<String, String> byText = Index.unique("text", text -> text);
    Index<String, Integer> byLength = Index.nonUnique("length", String::length);
    AsyncKeystampCache<Long, String> cache =
        cache(new KeystampConfiguration<Long, String>().addIndex(byText).addIndex(byLength))
            .async();

    cache.put(1L, "ada");
    assertThat(result(cache.getBy(byText, "ada"))).isEqualTo("ada");
    assertThat(result(cache.getOrLoadBy(byText, "bob", text -> text, text -> 2L))).isEqualTo("bob");
    assertThat(result(cache.getAllBy(byLength, 3))).isEqualTo(Map.of(1L, "ada", 2L, "bob"));
    assertThat(result(cache.removeAllBy(byLength, 3))).isEqualTo(2);
  }

  @Test
  void readsThroughAndLoadsInBulk() {
    CacheLoader<Long, String> loader =
        new CacheLoader<>() {
          @Override
          public String load(Long key) {
            return "one";
          }

          @Override
          public Map<Long, String> loadAll(Iterable<? extends Long> keys) {
            return Map.of(keys.iterator().next(), "all");
          }
        };
    AsyncKeystampCache<Long, String> cache =
        cache(
                new KeystampConfiguration<Long, String>()
                    .setReadThrough(true)
                    .setCacheLoaderFactory(() -> loader))
            .async();

    assertThat(result(cache.get(1L))).isEqualTo("one");
    assertThat(result(cache.getAll(Set.of(1L, 2L)))).isEqualTo(Map.of(1L, "one", 2L, "all"));
    assertThat(result(cache.getAllOrLoad(List.of(2L, 3L), keys -> Map.of(3L, "" + keys))))
        .isEqualTo(Map.of(2L, "all", 3L, "[3]"));
    assertThat(
            result(cache.getAllOrLoadAsync(List.of(4L), keys -> completedFuture(Map.of(4L, "d")))))
        .isEqualTo(Map.of(4L, "d"));
  }

  @Test
  void loadsOnceForManyCallers() {
    AsyncKeystampCache<Long, String> cache = this.<String>cache().async();
    AtomicInteger loads = new AtomicInteger();
    CompletableFuture<String> row = new CompletableFuture<>();
    CountDownLatch asked = new CountDownLatch(1);

    List<CompletionStage<String>> stages =
        LongStream.range(0, 20)
            .mapToObj(
                i ->
                    cache.getOrLoadAsync(
                        7L,
                        id -> {
                          loads.incrementAndGet();
                          asked.countDown();
                          return row;
                        }))
            .toList();
    await(asked);
    row.complete("row");

    assertThat(stages).allSatisfy(stage -> assertThat(result(stage)).isEqualTo("row"));
    assertThat(loads).hasValue(1);
  }

  @Test
  void aWriteOvertakesALoadAndVoidsIt() {
    AsyncKeystampCache<Long, String> cache = this.<String>cache().async();
    CountDownLatch loading = new CountDownLatch(1);
    CompletionStage<String> load = cache.getOrLoad(7L, gated(loading, "old"));
    await(loading);

    result(cache.invalidate(7L));
    gate.countDown();

    assertThat(result(load)).isEqualTo("old");
    assertThat(result(cache.get(7L))).isNull();
  }

  @Test
  void failuresArriveInTheStageAsTheyAre() {
    KeystampCache<Long, Object> blocking = cache();
    AsyncKeystampCache<Long, Object> cache = blocking.async();
    IOException checked = new IOException("the database is away");

    assertThat(failure(cache.getOrLoadAsync(1L, id -> failedFuture(checked)))).isSameAs(checked);
    assertThat(failure(cache.getOrLoad(1L, id -> id / 0))).isInstanceOf(ArithmeticException.class);
    assertThat(failure(cache.get(null))).isInstanceOf(NullPointerException.class);
    assertThat(failure(cache.put(1L, null))).isInstanceOf(NullPointerException.class);
    assertThat(failure(cache.getOrLoad(1L, null))).isInstanceOf(NullPointerException.class);
    assertThat(failure(cache.put(1L, Thread.currentThread()))).isInstanceOf(CacheException.class);
    assertThat(failure(cache.put(1L, "a", Duration.ZERO)))
        .isInstanceOf(IllegalArgumentException.class);
    blocking.close();
    assertThat(failure(cache.get(1L))).isInstanceOf(IllegalStateException.class);
    assertThat(failure(cache.clear())).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void storesAValueAsItWasAtTheCall() {
    AsyncKeystampCache<Long, List<String>> cache = this.<List<String>>cache().async();
    cache.invoke(1L, (entry, args) -> gated(new CountDownLatch(1), null).apply(entry));
    List<String> value = new ArrayList<>(List.of("before"));
    Map<Long, List<String>> batch = new HashMap<>(Map.of(1L, value, 2L, value));

    cache.putAll(batch);
    cache.put(1L, value);
    value.set(0, "after");
    batch.clear();
    gate.countDown();

    assertThat(result(cache.get(1L))).containsExactly("before");
    assertThat(result(cache.get(2L))).containsExactly("before");
  }
}
