package dev.keystamp.near;

import static dev.keystamp.near.Fleet.await;
import static dev.keystamp.near.Fleet.engineOf;
import static dev.keystamp.near.Fleet.hold;
import static dev.keystamp.near.Fleet.millisOf;
import static dev.keystamp.near.Fleet.near;
import static dev.keystamp.near.Fleet.plain;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.keystamp.KeystampCache;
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

  /** Twenty writes would take twenty leases if each waited. */
  private static void assertDelayedOnce(KeystampCache<String, String> writer, String value) {
    long millis =
        millisOf(
            () -> {
              for (int i = 0; i < 20; i++) {
                writer.put("k", value);
              }
            });
    assertTrue(millis < 5000, "waited " + millis);
    assertEquals(value, writer.get("k"));
    assertEquals(0, engineOf(writer).pendingInvalidations());
  }

  @Test
  @SideBySide
  void aPausedOrDeadJvmDelaysWritersOnceAndReadsNothingOld() {
    KeystampCache<String, String> writer = touchyWriter();
    ChildJvm peer = fleet.own(ChildJvm.start(Peer.class, fleet.redis().url()));
    writer.put("k", "0");
    for (int round = 1; round <= 2; round++) {
      assertEquals("" + (round - 1), peer.ask("hold k"));
      peer.pause();
      assertDelayedOnce(writer, "" + round);
      // The read is waiting when the JVM wakes, so it races with the queued announcements.
      peer.send("get k");
      peer.resume();
      assertEquals("" + round, peer.readLine());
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
    ChildJvm peer = fleet.own(ChildJvm.start(Peer.class, network.url()));
    writer.put("k", "before the flush");
    peer.ask("hold k");
    peer.pause();
    fleet.redis().flushAll();
    assertDelayedOnce(writer, "after the flush");
    peer.send("get k");
    peer.resume();
    assertEquals("after the flush", peer.readLine());

    peer.ask("hold k");
    network.blackHole();
    assertDelayedOnce(writer, "in the dark");
    peer.send("get k");
    // A hit would be out by now; a read in Redis is stuck until the network is back.
    Fleet.sleep(200);
    network.heal();
    assertNotEquals("after the flush", peer.readLine());
    assertEquals("in the dark", peer.ask("hold k"));
  }

  @Test
  @SideBySide
  void aCutOffHolderDropsWhatItHolds() {
    FaultProxy network = fleet.own(FaultProxy.start(fleet.redis()));
    KeystampCache<String, String> holder = fleet.open(network.url(), near());
    holder.put("k", "old");
    hold(holder, "k");
    network.cut();
    await("the memory to be freed", () -> engineOf(holder).nearSize() == 0);
    assertNull(holder.get("k"));
    network.heal();
    assertEquals("old", hold(holder, "k"));
  }

  @Test
  @SideBySide
  void aSubscriptionThatDiesSilentlyIsReplaced() {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis()));
    KeystampCache<String, String> holder = fleet.open(feed.url(), near());
    KeystampCache<String, String> writer = touchyWriter();
    writer.put("k", "old");
    hold(holder, "k");
    feed.deafen(true);

    writer.put("k", "new");
    assertEquals("new", holder.get("k"));
    assertDelayedOnce(writer, "newer");
    assertEquals("newer", hold(holder, "k"));
    assertDelayedOnce(writer, "newest");
    assertEquals("newest", holder.get("k"));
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
    await("the loss", () -> feed.lostMessages() > 0 || write.isDone());
    feed.deafen(false);

    writer.put("other", "is acknowledged");
    write.join();
    assertEquals("new", holder.get("k"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "*#"})
  @SideBySide
  void aHolderThatRedisHasForgottenIsStillAwaited(String lostKeys) {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis())).delay(100);
    KeystampCache<String, String> holder = fleet.open(feed.url(), near());
    KeystampCache<String, String> writer = touchyWriter();
    writer.put("k", "old");
    hold(holder, "k");
    fleet.evict(lostKeys);

    writer.put("k", "new");
    assertEquals("new", holder.get("k"));
    assertEquals("new", hold(holder, "k"));
    writer.remove("k");
    assertNull(holder.get("k"));
  }

  @Test
  @SideBySide
  void aFlushEmptiesNearCachesWithoutAnyWrite() {
    KeystampCache<String, String> holder = fleet.open(near());
    holder.put("k", "old");
    hold(holder, "k");
    fleet.redis().flushAll();
    Fleet.sleep(1000);
    assertNull(holder.get("k"));
  }

  @Test
  @SideBySide
  void aHolderWorksAgainAfterRedisRestarts() {
    KeystampCache<String, String> holder = fleet.open(near());
    holder.put("k", "old");
    hold(holder, "k");
    fleet.redis().kill();
    fleet.redis().restart();
    await("the loss to be noticed", () -> engineOf(holder).nearSize() == 0);
    KeystampCache<String, String> writer = fleet.open(plain());
    writer.put("k", "new");
    assertEquals("new", hold(holder, "k"));
    writer.put("k", "newer");
    assertEquals("newer", holder.get("k"));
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
    assertTrue(Thread.interrupted());
    assertEquals("new", holder.get("k"));
  }
}
