package dev.keystamp.near;

import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.near;
import static dev.keystamp.near.Fleet.pass;
import static dev.keystamp.near.Fleet.plain;
import static dev.keystamp.near.Fleet.sleep;
import static dev.keystamp.near.Member.ADA;
import static dev.keystamp.near.Member.BY_EMAIL;
import static dev.keystamp.near.Member.BY_TEAM;
import static dev.keystamp.near.Member.indexed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Standing;
import dev.keystamp.near.Fleet.Tally;
import dev.keystamp.testkit.Await;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.processor.MutableEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Once a write has returned, no near cache serves what it replaced; and what that costs. */
class NearWritesTest {
  private static final Member NEXT = ADA.next();

  @RegisterExtension final Fleet fleet = new Fleet();

  /** Ways to get rid of ADA under key 1. */
  enum Change {
    PUT(cache -> cache.put(1L, NEXT)),
    PUT_WITH_TTL(cache -> cache.put(1L, NEXT, Duration.ofHours(1))),
    PUT_ALL(cache -> cache.putAll(Map.of(1L, NEXT))),
    GET_AND_PUT(cache -> cache.getAndPut(1L, NEXT)),
    PUT_IF_NEWER(cache -> cache.putIfNewer(1L, NEXT, System.nanoTime())),
    REPLACE(cache -> cache.replace(1L, NEXT)),
    REPLACE_IF_EQUAL(cache -> cache.replace(1L, ADA, NEXT)),
    REPLACE_IF_VERSION(cache -> cache.replaceIfVersion(1L, versionIn(cache), NEXT)),
    PROCESSOR(cache -> cache.invoke(1L, (entry, none) -> set(entry))),
    REMOVE(cache -> cache.remove(1L)),
    REMOVE_IF_EQUAL(cache -> cache.remove(1L, ADA)),
    GET_AND_REMOVE(cache -> cache.getAndRemove(1L)),
    INVALIDATE(cache -> cache.invalidate(1L)),
    REMOVE_SOME(cache -> cache.removeAll(Set.of(1L, 2L))),
    REMOVE_ALL(KeystampCache::removeAll),
    CLEAR(KeystampCache::clear),
    REMOVE_BY_EMAIL(cache -> cache.removeAllBy(BY_EMAIL, ADA.email())),
    REMOVE_BY_TEAM(cache -> cache.removeAllBy(BY_TEAM, ADA.team())),
    TAKE_THE_EMAIL(cache -> cache.put(2L, NEXT));

    final Consumer<KeystampCache<Long, Member>> action;

    Change(Consumer<KeystampCache<Long, Member>> action) {
      this.action = action;
    }

    private static long versionIn(KeystampCache<Long, Member> cache) {
      var found = cache.getVersioned(1L);
      return found == null ? 1 : found.version();
    }

    private static Object set(MutableEntry<Long, Member> entry) {
      entry.setValue(NEXT);
      return null;
    }
  }

  /** Who makes the change. */
  enum Writer {
    WITHOUT_NEAR_CACHE,
    WITH_NEAR_CACHE,
    THE_HOLDER,
    AFTER_AN_EVICTION,
    THE_HOLDER_AFTER_AN_EVICTION
  }

  /** The holder hears late, so a writer that did not wait would be caught. */
  private FeedProxy lateFeed(long millis) {
    return fleet.own(new FeedProxy(fleet.redis())).delay(millis);
  }

  @ParameterizedTest
  @EnumSource
  @SideBySide
  void noReadSeesWhatAWriteReplaced(Writer who) {
    KeystampCache<Long, Member> holder = fleet.open(lateFeed(20).url(), indexed(near()));
    KeystampCache<Long, Member> writer =
        switch (who) {
          case WITHOUT_NEAR_CACHE, AFTER_AN_EVICTION -> fleet.open(indexed(plain()));
          case WITH_NEAR_CACHE -> fleet.open(indexed(near()));
          case THE_HOLDER, THE_HOLDER_AFTER_AN_EVICTION -> holder;
        };
    for (Change change : Change.values()) {
      writer.put(1L, ADA);
      writer.get(1L);
      assertThat(hold(holder, 1L)).isEqualTo(ADA);
      if (who == Writer.AFTER_AN_EVICTION || who == Writer.THE_HOLDER_AFTER_AN_EVICTION) {
        fleet.evictEntries();
      }
      change.action.accept(writer);

      assertThat(holder.getBy(BY_EMAIL, ADA.email())).as(change.name()).isNotEqualTo(ADA);
      assertThat(holder.get(1L)).as(change.name()).isNotEqualTo(ADA);
      assertThat(writer.get(1L)).as(change.name()).isNotEqualTo(ADA);
    }
  }

  @Test
  @SideBySide
  void destroyingTheCacheReachesItsHolders() {
    KeystampCache<Long, Member> holder = fleet.open(lateFeed(100).url(), near());
    KeystampCache<Long, Member> writer = fleet.open(plain());
    writer.put(1L, ADA);
    hold(holder, 1L);
    writer.getCacheManager().destroyCache(Fleet.CACHE);
    assertThat(holder.get(1L)).isNull();
  }

  /** Gives an entry one millisecond more after a read. */
  record ReadOnce() implements ExpiryPolicy {
    @Override
    public javax.cache.expiry.Duration getExpiryForCreation() {
      return javax.cache.expiry.Duration.ONE_HOUR;
    }

    @Override
    public javax.cache.expiry.Duration getExpiryForAccess() {
      return new javax.cache.expiry.Duration(TimeUnit.MILLISECONDS, 1);
    }

    @Override
    public javax.cache.expiry.Duration getExpiryForUpdate() {
      return null;
    }
  }

  @Test
  @SideBySide
  void aLifeThatAPolicyShortensReachesTheHolders() {
    KeystampCache<Long, Member> holder = fleet.open(lateFeed(100).url(), near());
    KeystampCache<Long, Member> reader =
        fleet.open(Fleet.<Long, Member>plain().setExpiryPolicyFactory(ReadOnce::new));
    reader.put(1L, ADA);
    hold(holder, 1L);
    assertThat(reader.get(1L)).isEqualTo(ADA);
    Await.until("the deadline", () -> fleet.keys("*}:*").isEmpty());
    assertThat(holder.get(1L)).isNull();
  }

  /** A value whose decoding can be held up, which is between Redis's reply and the near cache. */
  static final class Slow implements Serializable {
    private static final long serialVersionUID = 1;
    private static final ThreadLocal<Runnable> WHILE_DECODING = new ThreadLocal<>();
    private final int revision;

    Slow(int revision) {
      this.revision = revision;
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      if (WHILE_DECODING.get() != null) {
        WHILE_DECODING.get().run();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"put", "clear", "own put"})
  @SideBySide
  void anInvalidationThatOvertakesAReplyWins(String how) {
    KeystampCache<Long, Slow> holder = fleet.open(near());
    KeystampCache<Long, Slow> writer = how.equals("own put") ? holder : fleet.open(plain());
    writer.putAll(Map.of(1L, new Slow(1), 2L, new Slow(1)));
    hold(holder, 2L);
    CountDownLatch replied = new CountDownLatch(1);
    CountDownLatch written = new CountDownLatch(1);
    CompletableFuture<Slow> overtaken =
        CompletableFuture.supplyAsync(
            () -> {
              Slow.WHILE_DECODING.set(
                  () -> {
                    replied.countDown();
                    pass(written);
                  });
              return holder.get(1L);
            },
            Fleet::aside);
    pass(replied);
    if (how.equals("clear")) {
      writer.clear();
    } else {
      writer.put(1L, new Slow(2));
    }
    written.countDown();

    assertThat(overtaken.join().revision).isEqualTo(1);
    Slow next = holder.get(1L);
    assertThat(next == null ? 0 : next.revision).isEqualTo(how.equals("clear") ? 0 : 2);
  }

  @Test
  @SideBySide
  void aBulkWriteWaitsOnce() {
    KeystampCache<Long, String> holder = fleet.open(lateFeed(100).url(), near());
    KeystampCache<Long, String> writer = fleet.open(plain());
    Map<Long, String> many = new HashMap<>();
    for (long key = 0; key < 200; key++) {
      many.put(key, "new");
    }
    writer.put(7L, "old");
    hold(holder, 7L);

    try (Tally tally = new Tally(writer)) {
      writer.putAll(many);
      assertThat(tally.waits).hasSize(1);
      assertThat(hold(holder, 7L)).isEqualTo("new");
      writer.removeAll(many.keySet());
      assertThat(tally.waits).hasSize(2);
    }
    assertThat(holder.get(7L)).isNull();
  }

  @Test
  @SideBySide
  void aWriteEndsWithTheAcknowledgementAndNotWithTheLease() {
    KeystampCache<Long, String> holder = fleet.open(near());
    KeystampCache<Long, String> writer = fleet.open(plain());
    writer.put(1L, "old");
    writer.put(2L, "untouched");
    hold(holder, 2L);
    hold(holder, 1L);
    writer.put(1L, "new");

    assertThat(fleet.leases()).containsExactly(Standing.OPEN);
    fleet.evictEntries();
    assertThat(hold(holder, 2L)).isEqualTo("untouched");
  }

  @Test
  @SideBySide
  void aCacheThatNobodyHoldsOrListensToPaysNothing() {
    KeystampCache<Long, String> cache = fleet.open(plain());
    KeystampCache<Long, String> neverRead = fleet.open(near());
    cache.put(0L, "loads the script");
    neverRead.put(0L, "connects");
    long published = fleet.calls("publish");
    for (long key = 1; key <= 10; key++) {
      cache.put(key, "value");
      cache.get(key);
      neverRead.remove(key);
    }
    assertThat(fleet.leases()).isEmpty();
    assertThat(fleet.calls("publish")).isEqualTo(published);
    assertThat(fleet.calls("subscribe")).isZero();
  }

  @Test
  @SideBySide
  void aHolderThatHasClosedIsNeitherToldNorAwaited() {
    KeystampCache<Long, String> writer = fleet.open(plain());
    KeystampCache<Long, String> holder = fleet.open(near());
    writer.put(1L, "old");
    hold(holder, 1L);
    holder.close();
    long published = fleet.calls("publish");
    writer.put(1L, "new");
    assertThat(fleet.calls("publish")).isEqualTo(published);
    assertThat(fleet.leases()).isEmpty();
  }

  @Test
  @SideBySide
  void anEventualHolderIsNotAwaitedAndCatchesUpWithinALease() {
    FeedProxy feed = lateFeed(0);
    KeystampCache<Long, Integer> writer = fleet.open(plain());
    KeystampCache<Long, Integer> holder =
        fleet.open(feed.url(), Fleet.<Long, Integer>near().set("near.consistency", "eventual"));
    writer.put(1L, 1);
    hold(holder, 1L);
    feed.silence();
    try (Tally tally = new Tally(writer)) {
      writer.put(1L, 2);
      assertThat(tally.waits).isEmpty();
    }
    sleep(Format.NEAR_LEASE_MILLIS);
    assertThat(holder.get(1L)).isEqualTo(2);
  }

  @Test
  @SideBySide
  void anEventualHolderReadsItsOwnWrites() {
    KeystampCache<Long, Integer> holder =
        fleet.open(
            lateFeed(200).url(), Fleet.<Long, Integer>near().set("near.consistency", "eventual"));
    holder.put(1L, 1);
    hold(holder, 1L);
    holder.remove(1L);
    assertThat(holder.containsKey(1L)).isFalse();
  }
}
