package dev.keystamp.contract;

import static dev.keystamp.contract.Contract.NEW;
import static dev.keystamp.contract.Contract.OLD;
import static dev.keystamp.contract.Threads.inBackground;
import static dev.keystamp.contract.Threads.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisSentinels;
import dev.keystamp.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.args.ClusterFailoverOption;
import redis.clients.jedis.params.ClientKillParams;

/** A new master that lacks acknowledged writes costs misses. A slot that moves costs nothing. */
@Execution(ExecutionMode.CONCURRENT)
class FailoversTest {
  private static final Map<Long, User> ROWS = User.many(200);
  private static final String TIMEOUT = "timeout=3s";

  @RegisterExtension final Stage stage = new Stage();

  @Test
  void aPlannedSentinelFailoverUndoesNoInvalidation() {
    RedisSentinels redis =
        stage.own(RedisSentinels.start(1, RedisOptions.defaults(), RedisOptions.defaults()));
    KeystampCache<Long, User> writer = stage.open(redis.url(), User.plain(), TIMEOUT);
    KeystampCache<Long, User> reader =
        stage.open(redis.url(), User.plain("near.max-entries=1000"), TIMEOUT);
    Map<Long, User> rows = User.many(5000);
    writer.putAll(rows);
    awaitCopy(redis.master(), redis.replica());
    AtomicBoolean moved = new AtomicBoolean();
    Future<List<Long>> invalidating =
        inBackground(
            () -> {
              List<Long> acknowledged = new ArrayList<>();
              for (long id = 0; id < rows.size() && !moved.get(); id++) {
                long key = id;
                reader.get(key);
                if (catchThrowable(() -> writer.invalidate(key)) == null) {
                  acknowledged.add(key);
                }
                Threads.sleep(2);
              }
              return acknowledged;
            });

    RedisServer successor = redis.failover();
    awaitWritesOn(successor, writer, -1);
    awaitWritesOn(successor, reader, -2);
    moved.set(true);

    List<Long> acknowledged = resultOf(invalidating);
    assertThat(acknowledged).isNotEmpty();
    assertThat(reader.getAll(Set.copyOf(acknowledged))).isEmpty();
  }

  private static void awaitWritesOn(RedisServer master, KeystampCache<Long, User> cache, long id) {
    Await.until(
        "the client to move",
        () ->
            catchThrowable(() -> cache.put(id, NEW)) == null
                && !master.call(redis -> redis.keys("*:" + id)).isEmpty());
  }

  private static void awaitCopy(RedisServer master, RedisServer replica) {
    Await.until("the copy", () -> master.call(Jedis::dbSize).equals(replica.call(Jedis::dbSize)));
  }

  @Test
  void whatADeposedMasterAcknowledgedIsMadeGoodOnItsSuccessor() {
    RedisSentinels redis =
        stage.own(RedisSentinels.start(1, RedisOptions.defaults(), RedisOptions.defaults()));
    RedisServer successor = redis.replica();
    KeystampCache<Long, User> late = stage.open(redis.url(), User.plain(), TIMEOUT);
    late.put(1L, OLD);
    successor.call(Jedis::replicaofNoOne);
    KeystampCache<Long, User> early = stage.open(successor.url(), User.plain());
    early.getOrLoad(7L, id -> OLD);
    early.put(8L, OLD);

    late.invalidateAll(Set.of(7L, 8L));
    assertThat(early.get(7L)).isEqualTo(OLD);
    try (Jedis sentinel = redis.sentinels().get(0).client()) {
      sentinel.sentinelRemove(RedisSentinels.MASTER_NAME);
      sentinel.sentinelMonitor(RedisSentinels.MASTER_NAME, successor.host(), successor.port(), 1);
    }

    Await.until("the late JVM to catch up unasked", () -> early.getAll(Set.of(7L, 8L)).isEmpty());
  }

  @Test
  void aSlotThatMovesKeepsItsEntriesAndAFailoverLosesOnlyItsShards() {
    RedisCluster cluster = stage.own(RedisCluster.start(2, 1));
    KeystampCache<Long, User> cache = stage.open(cluster.url(), User.plain(), TIMEOUT);
    cache.putAll(ROWS);
    RedisServer source = cluster.masters().get(0);
    RedisServer target = cluster.masters().get(1);
    RedisServer replica = cluster.replicasOf(target).get(0);
    String moving = source.call(redis -> redis.keys("*users*}:*")).iterator().next();

    cluster.moveSlot(RedisCluster.slotOf(moving), target);
    awaitCopy(target, replica);
    // The replica has the moved partition under its old master's name, and gets nothing more.
    replica.call(redis -> redis.configSet("masterauth", "wrong"));
    target.call(redis -> redis.clientKill(new ClientKillParams().type(ClientType.REPLICA)));
    assertThat(cache.getAll(ROWS.keySet())).isEqualTo(ROWS);
    assertThat(stage.open(cluster.url(), User.plain()).getAll(ROWS.keySet())).isEqualTo(ROWS);

    Set<Long> onTarget = idsOn(target);
    cache.removeAll(onTarget);
    cache.getCacheManager().close();
    target.kill();
    replica.call(redis -> redis.clusterFailover(ClusterFailoverOption.TAKEOVER));
    cluster.awaitHealthy();

    assertThat(idsOn(replica)).isEqualTo(onTarget);
    assertThat(stage.open(source.url(), User.plain()).getAll(ROWS.keySet()).keySet())
        .isEqualTo(idsOn(source))
        .hasSize(ROWS.size() - onTarget.size());
  }

  private static Set<Long> idsOn(RedisServer node) {
    return node.call(redis -> redis.keys("*users*}:*")).stream()
        .map(key -> Long.valueOf(key.substring(key.lastIndexOf(':') + 1)))
        .collect(Collectors.toSet());
  }
}
