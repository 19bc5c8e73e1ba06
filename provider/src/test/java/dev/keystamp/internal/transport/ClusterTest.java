package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.address;
import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.count;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.inBackground;
import static dev.keystamp.internal.transport.Fixtures.inParallel;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.open;
import static dev.keystamp.internal.transport.Fixtures.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.SlotMove;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClusterFailoverOption;

@Timeout(90)
class ClusterTest {
  @AutoClose
  static final RedisCluster CLUSTER =
      RedisCluster.start(3, 1, RedisOptions.defaults().args("--cluster-node-timeout", "5000"));

  private static final AtomicInteger TAGS = new AtomicInteger();

  @AutoClose final Transport transport = open(CLUSTER.masters().get(0).port(), Fixtures.PATIENT);

  /** A new hash tag that belongs to the master with this index. */
  private static String tagOn(int master) {
    return Stream.generate(() -> "{t" + TAGS.incrementAndGet() + "}")
        .filter(tag -> CLUSTER.masterOf(RedisCluster.slotOf(tag)) == CLUSTER.masters().get(master))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aReplicaIsEnoughOfASeedEvenAfterOneThatIsAway() {
    RedisServer replica = CLUSTER.replicasOf(CLUSTER.masters().get(1)).get(0);
    try (FaultProxy silent = FaultProxy.start(replica)) {
      silent.blackHole();
      List<Address> seeds = List.of(address(silent.port()), address(replica.port()));
      try (Transport seeded = open(0, setup -> setup.addresses = seeds)) {
        assertThat(seeded.clustered()).isTrue();
        List<Call<String, Long>> calls =
            Stream.of(tagOn(0), tagOn(1), tagOn(2))
                .map(tag -> new Call<>(new Fixtures.Increments(tag), tag))
                .toList();
        seeded.run(calls);
        seeded.run(calls);
        assertThat(calls).allMatch(call -> call.result() == 2);
        assertThat(seeded.masters())
            .map(slot -> seeded.masterOf(slot))
            .containsExactlyElementsOf(
                CLUSTER.masters().stream().map(RedisServer::address).toList());
      }
    }
  }

  @Test
  void announcedAddressesAreMapped() {
    RedisServer master = CLUSTER.masters().get(1);
    try (FaultProxy gateway = FaultProxy.start(master);
        Transport mapped =
            open(
                CLUSTER.masters().get(0).port(),
                setup ->
                    setup.addressMap =
                        to -> to.port() == master.port() ? address(gateway.port()) : to)) {
      String tag = tagOn(1);
      assertThat(increment(mapped, tag)).isEqualTo(1);
      gateway.cut();
      assertFails(RedisUnavailableException.class, () -> get(mapped, tag));
    }
  }

  @Test
  void aMigratingSlotIsFollowedAndDoesNotOpenTheBreaker() throws Exception {
    String tag = tagOn(0);
    String neighbour = tagOn(0);
    increment(transport, tag + "stays");
    Fixtures.Inbox inbox = new Fixtures.Inbox();
    Subscription subscription =
        transport.subscribe(RedisCluster.slotOf(tag), bytes("moves"), inbox);
    assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
    RedisServer target = CLUSTER.masters().get(1);
    target.call(Jedis::scriptFlush);
    SlotMove move = CLUSTER.beginMove(RedisCluster.slotOf(tag), target);

    assertThat(increment(transport, tag + "asked")).isEqualTo(1);
    assertThat(get(transport, tag + "asked")).isEqualTo("1");

    Fixtures.Increments increments = new Fixtures.Increments(tag);
    List<Call<String, Long>> split =
        List.of(new Call<>(increments, tag + "stays"), new Call<>(increments, tag + "asked"));
    try (Transport brief = open(target.port(), Fixtures.BRIEF)) {
      eventually(() -> get(brief, neighbour));
      brief.run(split);
      assertThat(assertFails(RedisUnavailableException.class, split.get(0)::result))
          .hasMessageContaining("TRYAGAIN");
      assertThat(brief.breakerOpen()).isFalse();
    }

    increments.sizes.clear();
    Future<Object> waiting = inBackground(Executors.callable(() -> transport.run(split)));
    eventually(() -> assertThat(increments.sizes.size()).isGreaterThan(2));
    move.finish();
    waiting.get();
    assertThat(split).allMatch(call -> call.result() == 2);

    assertThat(inbox.next()).isEqualTo(Fixtures.Inbox.LOST);
    assertSubscribedOn(target, "moves", subscription);
  }

  @Test
  void aFrozenShardFailsOnlyItsOwnCalls() throws Exception {
    List<Call<String, Long>> calls = new ArrayList<>();
    for (int master = 0; master < 3; master++) {
      String tag = tagOn(master);
      Fixtures.Increments increments = new Fixtures.Increments(tag);
      increments.maxItems = 1;
      calls.add(new Call<>(increments, tag));
      calls.add(new Call<>(increments, tag));
    }
    RedisServer frozen = CLUSTER.masters().get(0);
    try (Transport brief = open(frozen.port(), Duration.ofMillis(1500))) {
      brief.run(calls);
      frozen.freeze();
      try {
        brief.run(calls);
        assertFails(RedisUnavailableException.class, calls.get(0)::result);
        assertFails(RedisUnavailableException.class, calls.get(1)::result);
        assertThat(calls.subList(2, 6)).extracting(Call::result).containsExactly(3L, 4L, 3L, 4L);
        assertThat(brief.breakerOpen()).isTrue();
        assertThat(increment(brief, calls.get(2).item())).isEqualTo(5);
      } finally {
        frozen.thaw();
      }
      eventually(() -> get(brief, calls.get(0).item()));
    }
  }

  @Test
  void aHandoverUnderLoadLosesAndDoublesNothing() throws Exception {
    String tag = tagOn(2);
    Subscription subscription =
        transport.subscribe(RedisCluster.slotOf(tag), bytes("handover"), message -> {});
    Fixtures.Increments increments = new Fixtures.Increments(tag);
    AtomicLong applied = new AtomicLong();
    Future<RedisServer> successor = inBackground(() -> CLUSTER.failover(CLUSTER.masters().get(2)));
    inParallel(
        4,
        thread -> {
          while (!successor.isDone()) {
            transport.call(increments, tag);
            applied.incrementAndGet();
          }
        });
    assertThat(get(transport, tag)).isEqualTo(applied.toString());
    assertSubscribedOn(successor.get(), "handover", subscription);
  }

  @Test
  void aMasterThatHasNotHeardOfItsReplacementIsLeft() {
    try (RedisCluster own = RedisCluster.start(1, 1);
        Transport seeded = open(own.masters().get(0).port(), Fixtures.PATIENT)) {
      RedisServer old = own.masters().get(0);
      RedisServer successor = own.replicasOf(old).get(0);
      eventually(
          () ->
              assertThat(old.<String>call(c -> c.clusterSlots().toString()))
                  .contains(Integer.toString(successor.port())));
      set(old, "k", "old");
      assertThat(get(seeded, "k")).isEqualTo("old");
      // A master ignores the news from a node that it has forgotten.
      String id = successor.call(Jedis::clusterMyId);
      successor.call(client -> client.configSet("cluster-node-timeout", "60000"));
      old.call(client -> client.clusterForget(id));
      successor.call(client -> client.clusterFailover(ClusterFailoverOption.TAKEOVER));
      eventually(() -> assertThat(successor.<String>call(Jedis::clusterInfo)).contains("state:ok"));
      set(successor, "k", "new");
      eventually(() -> assertThat(get(seeded, "k")).isEqualTo("new"));
      assertThat(old.<String>call(client -> client.get("k"))).isEqualTo("old");

      successor.kill();
      long surveys = surveysOf(old);
      eventually(
          () -> {
            assertFails(RedisUnavailableException.class, () -> get(seeded, "k"));
            assertThat(surveysOf(old)).isGreaterThan(surveys + 3);
          });
      assertFails(RedisUnavailableException.class, () -> get(seeded, "k"));
    }
  }

  /** Redis counts subcommands apart since version 7. */
  private static long surveysOf(RedisServer node) {
    return count(node, "cmdstat_cluster|slots:calls=") + count(node, "cmdstat_cluster:calls=");
  }

  private static void assertSubscribedOn(RedisServer master, String channel, Subscription own) {
    eventually(
        () -> {
          assertThat(master.<Long>call(c -> c.pubsubNumSub(channel).get(channel))).isEqualTo(1);
          assertThat(own.active()).isTrue();
        });
  }
}
