package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.address;
import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.inParallel;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.open;
import static dev.keystamp.internal.transport.Fixtures.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

@Timeout(60)
class IdentityTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final RedisServer other = RedisServer.start();
  final AtomicReference<RedisServer> named = new AtomicReference<>(server);

  /** Its address is a name that the test can move. */
  @AutoClose
  final Transport transport =
      open(server.port(), setup -> setup.addressMap = any -> address(named.get().port()));

  final Fixtures.Inbox inbox = new Fixtures.Inbox();

  /** Reads a key, and returns the identity that the batcher was given both times. */
  private ServerIdentity seenByABatcher() {
    List<ServerIdentity> seen = new CopyOnWriteArrayList<>();
    transport.call(
        new Fixtures.Reads("") {
          @Override
          public Command command(List<String> keys, ServerIdentity identity) {
            seen.clear();
            seen.add(identity);
            return super.command(keys, identity);
          }

          @Override
          public List<String> results(List<String> keys, Object reply, ServerIdentity identity) {
            seen.add(identity);
            return super.results(keys, reply, identity);
          }
        },
        "k");
    assertThat(seen).hasSize(2).containsOnly(seen.get(0));
    return seen.get(0);
  }

  private Subscription subscribe() {
    Subscription subscription = transport.subscribe(0, bytes("c"), inbox);
    assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
    return subscription;
  }

  @Test
  void theFirstCommandAfterARestartKnowsOfIt() {
    AtomicInteger changes = new AtomicInteger();
    transport.onMasterChange(changes::incrementAndGet);
    assertThat(transport.contactWith(0).identity()).isNull();
    ServerIdentity before = seenByABatcher();
    assertThat(server.<String>call(Jedis::info))
        .contains("run_id:" + before.runId(), "master_replid:" + before.replicationId());
    assertThat(before.previousReplicationId()).isNull();
    assertThat(transport.masters()).containsExactly(0);
    int changesBefore = changes.get();

    server.restart();
    eventually(() -> get(transport, "k"));
    ServerIdentity after = seenByABatcher();
    assertThat(after.runId()).isNotEqualTo(before.runId());
    assertThat(after.continues(before)).isFalse();
    eventually(() -> assertThat(changes).hasValueGreaterThan(changesBefore));
    eventually(() -> assertThat(transport.contactWith(0).silenceEndedAt()).isPresent());
  }

  @Test
  void noConnectionKeepsItsIdentityAcrossADemotionAndAPromotion() throws Exception {
    inParallel(8, thread -> IntStream.range(0, 50).forEach(i -> get(transport, "k")));
    subscribe();
    ServerIdentity before = seenByABatcher();
    try (Jedis client = server.client()) {
      // In one piece, so that no poll finds a replica.
      var both = client.pipelined();
      both.sendCommand(
          redis.clients.jedis.Protocol.Command.REPLICAOF, other.host(), "" + other.port());
      both.sendCommand(redis.clients.jedis.Protocol.Command.REPLICAOF, "NO", "ONE");
      both.sync();
    }
    assertThat(inbox.next()).isEqualTo(Fixtures.Inbox.LOST);
    inParallel(
        8,
        thread -> {
          for (int i = 0; i < 50; i++) {
            assertThat(seenByABatcher().previousReplicationId()).isEqualTo(before.replicationId());
          }
        });
  }

  @Test
  void theFirstReplicaRenamesTheHistoryAndLosesNoSubscription() throws Exception {
    subscribe();
    ServerIdentity before = transport.identify(0);
    other.call(client -> client.replicaof(server.host(), server.port()));
    Await.until("a new id", () -> !server.call(Jedis::info).contains(before.replicationId()));
    ServerIdentity after = transport.identify(0);
    assertThat(after.sameHistory(before)).isFalse();
    assertThat(after.continues(before)).isTrue();
    server.call(client -> client.publish("c", "still here"));
    assertThat(inbox.next()).isEqualTo("still here");
  }

  @Test
  void aServerThatDeniesInfoIsUsedAndNotAskedAgainAndAgain() {
    server.call(client -> client.aclSetUser("default", "-info"));
    ServerIdentity identity = transport.identify(0);
    assertThat(identity.historyKnown()).isFalse();
    assertThat(increment(transport, "k")).isEqualTo(1);
    server.call(client -> client.replicaof(other.host(), other.port()));
    Await.until("the demotion to be noticed", transport::breakerOpen);
  }

  @Test
  void aDemotedPrimaryThatKeepsItsConnectionsIsLeftWithoutAnyCall() throws Exception {
    set(server, "k", "old");
    set(other, "k", "new");
    assertThat(get(transport, "k")).isEqualTo("old");
    Subscription subscription = subscribe();

    // It cannot copy its master's data, so it goes on serving its own.
    other.call(client -> client.aclSetUser("default", "-psync", "-sync"));
    server.call(client -> client.replicaof(other.host(), other.port()));
    assertThat(inbox.next()).isEqualTo(Fixtures.Inbox.LOST);
    assertThat(assertFails(RedisUnavailableException.class, () -> get(transport, "k")))
        .hasMessageContaining("is a replica");

    named.set(other);
    assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
    Await.until("the breaker to close", () -> !transport.breakerOpen());
    assertThat(get(transport, "k")).isEqualTo("new");
    other.call(client -> client.publish("c", "from the new one"));
    assertThat(inbox.next()).isEqualTo("from the new one");
  }

  @Test
  void aChangeToClusterModeThatOnlyNewConnectionsSeeStopsAllCalls() throws Exception {
    try (RedisCluster cluster = RedisCluster.start(1)) {
      get(transport, "k");
      Subscription subscription = subscribe();
      long answered = transport.contactWith(0).askedAt();
      Await.until("the first poll", () -> transport.contactWith(0).askedAt() != answered);
      named.set(cluster.masters().get(0));
      assertThat(inbox.next()).isEqualTo(Fixtures.Inbox.LOST);
      assertThat(assertFails(RedisUnavailableException.class, () -> get(transport, "k")))
          .hasMessageContainingAll("cluster mode", "Restart");
      assertFails(RedisUnavailableException.class, () -> increment(transport, "k"));
      assertThat(subscription.active()).isFalse();
    }
  }
}
