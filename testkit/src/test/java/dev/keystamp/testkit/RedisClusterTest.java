package dev.keystamp.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisMovedDataException;

class RedisClusterTest {
  @RegisterExtension
  static final RedisExtension<RedisCluster> redis =
      RedisExtension.of(() -> RedisCluster.start(3, 1, RedisOptions.defaults().password("secret")));

  @Test
  void movesASlotInSteps() {
    RedisCluster cluster = redis.get();
    int slot = RedisCluster.slotOf("{b}");
    RedisServer source = cluster.masterOf(slot);
    RedisServer target = cluster.masterOf(RedisCluster.SLOTS - 1);
    source.call(client -> client.mset("{b}1", "one", "{b}2", "two"));

    SlotMove move = cluster.beginMove(slot, target);
    assertThat(move.moveKeys(1)).isOne();
    assertThatThrownBy(() -> source.call(client -> client.get("{b}1") + client.get("{b}2")))
        .isInstanceOf(JedisAskDataException.class);
    move.finish();

    assertThat(cluster.masterOf(slot)).isSameAs(target);
    assertThat(get(target, "{b}1") + get(target, "{b}2")).isEqualTo("onetwo");
    assertThatThrownBy(() -> get(source, "{b}1")).isInstanceOf(JedisMovedDataException.class);
  }

  @Test
  void replacesARunningMasterAndThenADeadOne() {
    RedisCluster cluster = redis.get();
    int slot = RedisCluster.slotOf("k");
    RedisServer first = cluster.masterOf(slot);
    first.call(client -> client.set("k", "v"));

    RedisServer second = cluster.failover(first);
    assertThat(cluster.masters()).hasSize(3).contains(second).doesNotContain(first);
    assertThat(get(second, "k")).isEqualTo("v");

    second.kill();
    assertThat(cluster.failover(second)).isSameAs(first);
    assertThat(get(first, "k")).isEqualTo("v");
  }

  private static String get(RedisServer server, String key) {
    return server.call(client -> client.get(key));
  }
}
