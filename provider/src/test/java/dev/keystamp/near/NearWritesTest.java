package dev.keystamp.near;

import static dev.keystamp.near.Fleet.await;
import static dev.keystamp.near.Fleet.eventually;
import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.millisOf;
import static dev.keystamp.near.Fleet.near;
import static dev.keystamp.near.Fleet.pass;
import static dev.keystamp.near.Fleet.plain;
import static dev.keystamp.near.Fleet.sleep;
import static dev.keystamp.near.Member.ADA;
import static dev.keystamp.near.Member.BY_EMAIL;
import static dev.keystamp.near.Member.BY_TEAM;
import static dev.keystamp.near.Member.indexed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.keystamp.KeystampCache;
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
      assertEquals(ADA, hold(holder, 1L));
      if (who == Writer.AFTER_AN_EVICTION || who == Writer.THE_HOLDER_AFTER_AN_EVICTION) {
        fleet.evictEntries();
      }
      change.action.accept(writer);

      assertNotEquals(ADA, holder.getBy(BY_EMAIL, ADA.email()), change.name());
      assertNotEquals(ADA, holder.get(1L), change.name());
      assertNotEquals(ADA, writer.get(1L), change.name());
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
    assertNull(holder.get(1L));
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
    assertEquals(ADA, reader.get(1L));
    sleep(5);
    assertNull(holder.get(1L));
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

    assertEquals(1, overtaken.join().revision);
    Slow next = holder.get(1L);
    assertEquals(how.equals("clear") ? 0 : 2, next == null ? 0 : next.revision);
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

    assertTrue(millisOf(() -> writer.putAll(many)) < 200 * 100 / 4);
    assertEquals("new", hold(holder, 7L));
    assertTrue(millisOf(() -> writer.removeAll(many.keySet())) < 200 * 100 / 4);
    assertNull(holder.get(7L));
  }

  @Test
  @SideBySide
  void aWriteEndsWithTheAcknowledgementAndNotWithTheLease() {
    KeystampCache<Long, String> holder = fleet.open(near());
    KeystampCache<Long, String> writer = fleet.open(plain());
    writer.put(1L, "old");
    long waited = 0;
    for (int round = 0; round < 20; round++) {
      hold(holder, 1L);
      waited += millisOf(() -> writer.put(1L, "new"));
    }
    assertTrue(waited < 20 * 300, "waited " + waited);
  }

  @Test
  @SideBySide
  void aCacheThatNobodyHoldsOrListensToPaysNothing() {
    KeystampCache<Long, String> cache = fleet.open(plain());
    KeystampCache<Long, String> neverRead = fleet.open(near());
    cache.put(0L, "loads the script");
    neverRead.put(0L, "connects");
    long scripts = fleet.calls("evalsha") + fleet.calls("eval");
    for (long key = 1; key <= 10; key++) {
      cache.put(key, "value");
      cache.get(key);
      neverRead.remove(key);
    }
    sleep(400);
    assertEquals(scripts + 20, fleet.calls("evalsha") + fleet.calls("eval"));
    assertEquals(0, fleet.calls("publish"));
    assertEquals(0, fleet.calls("subscribe"));
  }

  @Test
  @SideBySide
  void aHolderThatHasClosedIsNeitherToldNorAwaited() {
    KeystampCache<Long, String> writer = fleet.open(plain());
    KeystampCache<Long, String> holder = fleet.open(near());
    writer.put(1L, "old");
    hold(holder, 1L);
    holder.getCacheManager().close();
    writer.put(1L, "new");
    assertEquals(0, fleet.calls("publish"));
  }

  @Test
  @SideBySide
  void aHolderThatClosesReleasesAWriterThatWaitsForIt() {
    KeystampCache<Long, String> writer = fleet.open(plain());
    writer.put(1L, "old");
    eventually(
        () -> {
          FeedProxy feed = lateFeed(0);
          KeystampCache<Long, String> holder = fleet.open(feed.url(), near());
          hold(holder, 1L);
          feed.deafen(true);
          CompletableFuture<Long> write =
              CompletableFuture.supplyAsync(
                  () -> millisOf(() -> writer.put(1L, "new")), Fleet::aside);
          await("the announcement", () -> feed.lostMessages() > 0 || write.isDone());
          holder.close();
          // A lease has at least 700 ms left at any commit.
          assertTrue(write.join() < 600 && feed.lostMessages() > 0, "waited " + write.join());
        });
  }

  @Test
  @SideBySide
  void anEventualHolderIsNotAwaitedAndCatchesUpWithinALease() {
    FeedProxy feed = lateFeed(0);
    KeystampCache<Long, Integer> writer = fleet.open(plain());
    KeystampCache<Long, Integer> holder =
        fleet.open(feed.url(), Fleet.<Long, Integer>near().set("near.consistency", "eventual"));
    eventually(
        () -> {
          writer.put(1L, 1);
          await("the first value", () -> hold(holder, 1L) == 1);
          feed.deafen(true);
          writer.put(1L, 2);
          assertEquals(1, holder.get(1L), "the writer has not waited");
        });
    sleep(1000);
    assertEquals(2, holder.get(1L));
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
    assertFalse(holder.containsKey(1L));
  }
}
