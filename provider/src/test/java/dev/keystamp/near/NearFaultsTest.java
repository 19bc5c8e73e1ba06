package dev.keystamp.near;

import static dev.keystamp.near.Fleet.engineOf;
import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.near;
import static dev.keystamp.near.Fleet.plain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Standing;
import dev.keystamp.near.Fleet.Tally;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.FaultProxy;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holders that are paused, dead, cut off or forgotten. */
class NearFaultsTest {
  @RegisterExtension final Fleet fleet = new Fleet();

  /** Any outage would throw. */
  private KeystampCache<String, String> touchyWriter() {
    return fleet.open(Fleet.<String, String>plain().set("on-outage", "throw"));
  }

  /** Only the first of twenty writes may find the holder that does not answer. */
  private static void assertDelayedOnce(KeystampCache<String, String> writer, String value) {
    writer.put("k", value);
    try (Tally tally = new Tally(writer)) {
      for (int i = 1; i < 20; i++) {
        writer.put("k", value);
      }
      assertThat(tally.waits).isEmpty();
    }
    assertThat(writer.get("k")).isEqualTo(value);
    assertThat(engineOf(writer).pendingInvalidations()).isZero();
  }

  @Test
  @SideBySide
  void aPausedOrDeadJvmDelaysWritersOnceAndReadsNothingOld() {
    KeystampCache<String, String> writer = touchyWriter();
    ChildJvm peer = fleet.own(ChildJvm.start(Peer.class, fleet.redis().url()));
    writer.put("k", "0");
    for (int round = 1; round <= 2; round++) {
      assertThat(peer.ask("hold k")).isEqualTo("" + (round - 1));
      peer.pause();
      assertDelayedOnce(writer, "" + round);
      // The read is waiting when the JVM wakes, so it races with the queued announcements.
      peer.send("get k");
      peer.resume();
      assertThat(peer.readLine()).isEqualTo("" + round);
    }
    peer.ask("hold k");
    peer.kill();
    assertDelayedOnce(writer, "after the crash");
  }

  @Test
  @SideBySide
  void aJvmReadsNothingOldAfterAFlushOrBehindABlackHole() {
    KeystampCache<String, String> writer = touchyWriter();
    FaultProxy network = fleet.own(FaultProxy.start(fleet.redis()));
    ChildJvm peer = fleet.own(ChildJvm.start(Peer.class, network.url(), "timeout=2s"));
    writer.put("k", "before the flush");
    peer.ask("hold k");
    peer.pause();
    fleet.redis().flushAll();
    assertDelayedOnce(writer, "after the flush");
    peer.send("get k");
    peer.resume();
    assertThat(peer.readLine()).isEqualTo("after the flush");

    peer.ask("hold k");
    network.blackHole();
    assertDelayedOnce(writer, "in the dark");
    assertThat(peer.ask("get k")).isNotEqualTo("after the flush");
    network.heal();
    assertThat(peer.ask("hold k")).isEqualTo("in the dark");
  }

  @Test
  @SideBySide
  void aCutOffHolderDropsWhatItHolds() {
    FaultProxy network = fleet.own(FaultProxy.start(fleet.redis()));
    KeystampCache<String, String> holder = fleet.open(network.url(), near());
    holder.put("k", "old");
    hold(holder, "k");
    network.cut();
    Await.until("the memory to be freed", () -> engineOf(holder).nearSize() == 0);
    assertThat(holder.get("k")).isNull();
    network.heal();
    assertThat(hold(holder, "k")).isEqualTo("old");
  }

  @Test
  @SideBySide
  void aSubscriptionThatDiesSilentlyIsReplaced() {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis()));
    KeystampCache<String, String> holder = fleet.open(feed.url(), near());
    KeystampCache<String, String> writer = touchyWriter();
    writer.put("k", "old");
    hold(holder, "k");
    feed.silence();

    assertDelayedOnce(writer, "new");
    assertThat(holder.get("k")).isEqualTo("new");
    assertThat(hold(holder, "k")).isEqualTo("new");
    writer.put("k", "newer");
    assertThat(holder.get("k")).isEqualTo("newer");
  }

  @Test
  @SideBySide
  void aLaterAnnouncementDoesNotCoverForALostOne() {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis()));
    KeystampCache<String, String> holder = fleet.open(feed.url(), near());
    KeystampCache<String, String> writer = touchyWriter();
    writer.put("k", "old");
    hold(holder, "k");
    writer.put("other", "opens the writer's inbox");
    hold(holder, "k");
    feed.deafen(true);
    CompletableFuture<Void> write =
        CompletableFuture.runAsync(() -> writer.put("k", "new"), Fleet::aside);
    Await.until("the loss", () -> feed.lostMessages() > 0 || write.isDone());
    feed.deafen(false);

    writer.put("other", "is acknowledged");
    write.join();
    assertThat(holder.get("k")).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "*#", "*}near:*"})
  @SideBySide
  void aHolderThatRedisHasForgottenIsStillAwaited(String lostKeys) {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis())).delay(100);
    KeystampCache<String, String> holder = fleet.open(feed.url(), near());
    KeystampCache<String, String> writer = touchyWriter();
    writer.put("k", "old");
    hold(holder, "k");
    fleet.evict(lostKeys);

    writer.put("k", "new");
    assertThat(holder.get("k")).isEqualTo("new");
    assertThat(hold(holder, "k")).isEqualTo("new");
    writer.remove("k");
    assertThat(holder.get("k")).isNull();
  }

  /** Only the script that makes the new control record can tell the holder that it is no member. */
  @Test
  @SideBySide
  void aHolderLearnsOfALostControlRecordThatNoWriteFollowsAtOnce() {
    KeystampCache<String, String> holder = fleet.open(near());
    KeystampCache<String, String> writer = touchyWriter();
    writer.put("k", "old");
    hold(holder, "k");
    fleet.evict("*#");
    writer.invoke("other", (entry, none) -> null);
    Fleet.sleep(Format.NEAR_LEASE_MILLIS);

    writer.put("k", "new");
    assertThat(holder.get("k")).isEqualTo("new");
  }

  @Test
  @SideBySide
  void aLeaseRecordThatHasGoneBackInTimeEmptiesTheNearCache() {
    KeystampCache<String, String> holder = fleet.open(near());
    holder.put("k", "old");
    hold(holder, "k");
    byte[] key = fleet.keys("*}near:*").iterator().next().getBytes(UTF_8);
    fleet.redis().call(jedis -> jedis.setrange(key, 1, new byte[Long.BYTES]));
    Await.until("the copy to go", () -> engineOf(holder).nearSize() == 0);
    assertThat(hold(holder, "k")).isEqualTo("old");
  }

  @Test
  @SideBySide
  void aPauseThatNoWriterMeetsCostsNoCopy() {
    ChildJvm peer = fleet.own(ChildJvm.start(Peer.class, fleet.redis().url()));
    touchyWriter().put("k", "kept");
    peer.ask("hold k");
    fleet.evictEntries();
    peer.pause();
    Fleet.sleep(Format.NEAR_LEASE_MILLIS + 100);
    peer.resume();
    assertThat(peer.ask("hold k")).isEqualTo("kept");
  }

  @ParameterizedTest
  @ValueSource(strings = {"late", "never"})
  @SideBySide
  void aHolderThatKeepsWritersWaitingIsDroppedAndNamed(String answers) {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis()));
    KeystampCache<String, String> holder =
        fleet.manager(feed.url(), "jvm-name=laggard").createCache(Fleet.CACHE, near());
    KeystampCache<String, String> writer = touchyWriter();
    writer.put("k", "0");
    hold(holder, "k");
    feed.delay(300).deafen(answers.equals("never"));
    try (Tally tally = new Tally(writer)) {
      for (int round = 1; round <= 5; round++) {
        writer.put("k", "" + round);
        assertThat(holder.get("k")).isEqualTo("" + round);
      }
      assertThat(tally.waits).containsOnly("laggard");
    }
    assertThat(fleet.leases()).containsAnyOf(Standing.DROPPED, Standing.LAPSED);

    feed.delay(0).deafen(false);
    assertThat(hold(holder, "k")).isEqualTo("5");
  }

  @Test
  @SideBySide
  void aFlushEmptiesNearCachesWithoutAnyWrite() {
    KeystampCache<String, String> holder = fleet.open(near());
    holder.put("k", "old");
    hold(holder, "k");
    fleet.redis().flushAll();
    Fleet.sleep(Format.NEAR_LEASE_MILLIS);
    assertThat(holder.get("k")).isNull();
  }

  @Test
  @SideBySide
  void aHolderWorksAgainAfterRedisRestarts() {
    KeystampCache<String, String> holder = fleet.open(near());
    holder.put("k", "old");
    hold(holder, "k");
    fleet.redis().kill();
    fleet.redis().restart();
    Await.until("the loss to be noticed", () -> engineOf(holder).nearSize() == 0);
    KeystampCache<String, String> writer = fleet.open(plain());
    writer.put("k", "new");
    assertThat(hold(holder, "k")).isEqualTo("new");
    writer.put("k", "newer");
    assertThat(holder.get("k")).isEqualTo("newer");
  }

  @Test
  @SideBySide
  void anInterruptedWriterStillWaits() {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis())).delay(100);
    KeystampCache<String, String> holder = fleet.open(feed.url(), near());
    KeystampCache<String, String> writer = touchyWriter();
    writer.put("k", "old");
    hold(holder, "k");
    Thread.currentThread().interrupt();
    writer.put("k", "new");
    assertThat(Thread.interrupted()).isTrue();
    assertThat(holder.get("k")).isEqualTo("new");
  }
}
