package dev.keystamp.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class RedisSentinelsTest {
  @Test
  void promotesTheReplicaWithItsData() {
    RedisOptions servers = RedisOptions.defaults().password("a \"b\"");
    RedisOptions sentinels = RedisOptions.defaults().password("other");
    try (RedisSentinels redis = RedisSentinels.start(2, servers, sentinels)) {
      assertThat(redis.url())
          .isEqualTo(
              "redis-sentinel://:a%%20%%22b%%22@%s,%s/mymaster",
              redis.sentinels().get(0).address(), redis.sentinels().get(1).address());
      RedisServer replica = redis.replica();
      try (Jedis master = redis.master().client()) {
        master.set("k", "v");
        assertThat(master.waitReplicas(1, 5000)).isOne();
      }

      assertThat(redis.failover()).isSameAs(replica);

      assertThat(redis.masters()).containsExactly(replica);
      try (Jedis master = replica.client()) {
        assertThat(master.getDel("k")).isEqualTo("v");
      }
    }
  }
}
