package dev.keystamp.near;

import static dev.keystamp.near.Fleet.engineOf;
import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.near;
import static dev.keystamp.near.Fleet.plain;
import static dev.keystamp.near.Fleet.readUntilServed;
import static dev.keystamp.near.Fleet.sleep;
import static dev.keystamp.near.Member.ADA;
import static dev.keystamp.near.Member.BY_EMAIL;
import static dev.keystamp.near.Member.indexed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.Versioned;
import dev.keystamp.contract.Deadlines;
import dev.keystamp.testkit.Await;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a near cache serves, for how long, and in which form. */
class NearReadsTest {
  @RegisterExtension final Fleet fleet = new Fleet();

  @Test
  @SideBySide
  void servesEveryKindOfReadFromMemory() {
    KeystampCache<Long, Member> cache = fleet.open(indexed(near()));
    long version = cache.putVersioned(1L, ADA);
    assertThat(readUntilServed(cache, () -> cache.get(1L))).containsOnly(ADA);
    assertThat(readUntilServed(cache, () -> cache.getAll(Set.of(1L, 2L))))
        .containsOnly(Map.of(1L, ADA));
    assertThat(readUntilServed(cache, () -> cache.getVersioned(1L)))
        .containsOnly(new Versioned<>(ADA, version));
    assertThat(readUntilServed(cache, () -> cache.getBy(BY_EMAIL, ADA.email()))).containsOnly(ADA);
    assertThat(readUntilServed(cache, () -> cache.getOrLoad(1L, id -> ADA.next())))
        .containsOnly(ADA);
    fleet.evictEntries();
    Await.until("an answer from memory", () -> cache.containsKey(1L));
  }

  @Test
  @SideBySide
  void keepsWhatBulkAndSecondaryReadsFetch() {
    KeystampCache<Long, Member> cache = fleet.open(indexed(near()));
    Member bob = new Member("bob@example.org", "core", 1);
    cache.putAll(Map.of(1L, ADA, 2L, bob, 3L, new Member("eve@example.org", "core", 1)));
    hold(cache, 3L);
    cache.getBy(BY_EMAIL, ADA.email());
    cache.getAll(Set.of(2L));
    fleet.evictEntries();
    assertThat(hold(cache, 1L)).isEqualTo(ADA);
    assertThat(hold(cache, 2L)).isEqualTo(bob);
  }

  @Test
  @SideBySide
  void isOffUnlessAskedFor() {
    KeystampCache<Long, Member> cache = fleet.open(plain());
    cache.put(1L, ADA);
    cache.get(1L);
    fleet.evictEntries();
    assertThat(cache.get(1L)).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1h"})
  @SideBySide
  void endsAnEntryAtItsOwnDeadline(String grace) {
    KeystampCache<Long, Member> writer =
        fleet.open(Fleet.<Long, Member>plain().set("stale-if-error", grace));
    KeystampCache<Long, Member> holder = fleet.open(near());
    writer.put(2L, ADA);
    hold(holder, 2L);
    writer.put(1L, ADA, Duration.ofMillis(2500));
    hold(holder, 1L);
    Await.until("the deadline", () -> writer.get(1L) == null);
    assertThat(holder.get(1L)).isNull();
    assertThat(holder.containsKey(1L)).isFalse();
    assertThat(holder.get(2L)).isEqualTo(ADA);
  }

  @Test
  @SideBySide
  void hitsKeepASlidingEntryAliveAndContainsKeyDoesNot() {
    KeystampCache<Long, Member> other = fleet.open(plain());
    KeystampCache<Long, Member> holder =
        fleet.open(Fleet.<Long, Member>near().set("tti", "2500ms"));
    holder.put(1L, ADA);
    hold(holder, 1L);
    holder.put(2L, ADA);
    hold(holder, 2L);
    Await.until("the unread entry's end", () -> holder.get(1L) != null && !holder.containsKey(2L));
    sleep(100);
    assertThat(other.get(1L)).isEqualTo(ADA);
    assertThat(other.get(2L)).isNull();
  }

  @Test
  @SideBySide
  void aHitSlidesTheDeadlineFromTheTimeOfTheHit() {
    KeystampCache<Long, Member> holder = fleet.open(Fleet.<Long, Member>near().set("tti", "1h"));
    holder.put(1L, ADA);
    hold(holder, 1L);
    String key = fleet.keys("*}:*").iterator().next();
    sleep(1000);
    long before = fleet.redis().call(jedis -> Long.parseLong(jedis.time().get(0)));
    hold(holder, 1L);
    long hour = TimeUnit.HOURS.toMillis(1);
    Await.until(
        "the touch",
        () -> fleet.redis().call(jedis -> Deadlines.of(jedis, key)) >= before * 1000 + hour - 10);
    assertThat(fleet.redis().call(jedis -> jedis.pttl(key)) <= hour).isTrue();
  }

  @Test
  @SideBySide
  void aHitPastItsFreshnessStartsARefresh() {
    KeystampCache<Long, Member> holder =
        fleet.open(Fleet.<Long, Member>near().set("fresh-for", "300ms"));
    holder.put(1L, ADA);
    hold(holder, 1L);
    sleep(400);
    assertThat(holder.getOrLoad(1L, id -> ADA.next())).isEqualTo(ADA);
    Await.until("the refresh", () -> ADA.next().equals(holder.get(1L)));
  }

  @Test
  @SideBySide
  void boundsTheNumberOfEntries() {
    assertHoldsAtMost(20, Fleet.<Long, Object>plain().setNearMaxEntries(20), key -> "small");
    assertHoldsAtMost(
        20,
        Fleet.<Long, Object>plain().setNearMaxEntries(20).set("near.max-bytes", "64MB"),
        key -> "small");
  }

  @Test
  @SideBySide
  void boundsTheBytes() {
    assertHoldsAtMost(
        10,
        Fleet.<Long, Object>near().set("near.max-bytes", "100KB"),
        key -> {
          byte[] noise = new byte[10_000];
          new Random(key).nextBytes(noise);
          return noise;
        });
  }

  @Test
  @SideBySide
  void countsASharedValueAtItsSizeWithoutCompression() {
    assertHoldsAtMost(
        10, Fleet.<Long, Object>near().set("near.max-bytes", "1MB"), key -> "x".repeat(100_000));
  }

  private void assertHoldsAtMost(
      long most, KeystampConfiguration<Long, Object> configuration, LongFunction<Object> values) {
    KeystampCache<Long, Object> cache = fleet.open(configuration);
    cache.put(-1L, values.apply(60));
    hold(cache, -1L);
    for (long key = 0; key < 60; key++) {
      cache.put(key, values.apply(key));
      cache.get(key);
    }
    assertThat(engineOf(cache).nearSize()).isBetween(most / 2, most);
  }

  @Test
  @SideBySide
  @SuppressWarnings("unchecked")
  void givesEachCallerItsOwnCopyOfAMutableValue() {
    KeystampCache<String, Object> cache = fleet.open(near());
    cache.put("list", new ArrayList<>(List.of("a")));
    cache.put("bytes", new byte[] {1});
    cache.put("nested", List.of(new ArrayList<>(List.of("a"))));
    for (int round = 0; round < 2; round++) {
      ((List<String>) cache.get("list")).clear();
      ((byte[]) cache.get("bytes"))[0] = 2;
      ((List<List<String>>) cache.get("nested")).get(0).clear();
      assertThat(hold(cache, "list")).isEqualTo(List.of("a"));
      assertThat((byte[]) hold(cache, "bytes")).isEqualTo(new byte[] {1});
      assertThat(hold(cache, "nested")).isEqualTo(List.of(List.of("a")));
    }
    assertThat(hold(cache, "list")).isNotSameAs(hold(cache, "list"));
  }

  @Test
  @SideBySide
  void sharesADeeplyImmutableValue() {
    KeystampCache<Long, Member> cache = fleet.open(near());
    cache.put(1L, ADA);
    assertThat(hold(cache, 1L)).isSameAs(hold(cache, 1L));
  }

  @Test
  @SideBySide
  void isNotMisledByAKeyThatItsCallerChanges() {
    KeystampCache<List<String>, String> cache = fleet.open(near());
    List<String> key = new ArrayList<>(List.of("a"));
    cache.put(key, "first");
    hold(cache, key);
    key.add("b");
    assertThat(cache.get(key)).isNull();
    assertThat(hold(cache, new ArrayList<>(List.of("a")))).isEqualTo("first");
  }

  @Test
  @SideBySide
  void givesEachManagerTheClassOfItsOwnLoader() throws Exception {
    KeystampCache<Long, Object> writer = fleet.open(plain());
    writer.put(1L, ADA);
    for (long key = 2; key < 4; key++) {
      ClassLoader loader = new Redefining(Member.class.getName());
      KeystampCache<Long, Object> cache = fleet.open(fleet.redis().url(), loader, near());
      CompletableFuture<List<ClassLoader>> inListener = new CompletableFuture<>();
      new Ears<Long, Object>()
          .first(
              event ->
                  inListener.complete(
                      List.of(
                          event.getValue().getClass().getClassLoader(),
                          Thread.currentThread().getContextClassLoader())))
          .on(cache);
      writer.put(key, ADA);

      assertThat(hold(cache, 1L).getClass().getClassLoader()).isSameAs(loader);
      assertThat(inListener.get(30, TimeUnit.SECONDS)).isEqualTo(List.of(loader, loader));
    }
  }

  /** Defines one class for itself, as a restarting application's loader does. */
  private static final class Redefining extends ClassLoader {
    private final String own;

    Redefining(String own) {
      super(NearReadsTest.class.getClassLoader());
      this.own = own;
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.equals(own) || findLoadedClass(name) != null) {
        return super.loadClass(name, resolve);
      }
      try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] code = in.readAllBytes();
        return defineClass(name, code, 0, code.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
