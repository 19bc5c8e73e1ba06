package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.address;
import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.count;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisSentinels;
import dev.keystamp.testkit.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

@Timeout(90)
class SentinelTest {
  private static Transport transport(RedisSentinels redis, String name, String sentinelPassword) {
    return Fixtures.open(
        0,
        setup -> {
          setup.addresses = redis.sentinels().stream().map(each -> address(each.port())).toList();
          setup.sentinelMaster = name;
          setup.login = () -> new Login(null, "data");
          setup.sentinelLogin = () -> new Login(null, sentinelPassword);
        });
  }

  private static RedisSentinels start(int sentinels) {
    return RedisSentinels.start(
        sentinels,
        RedisOptions.defaults().password("data"),
        RedisOptions.defaults().password("watch"));
  }

  @Test
  void followsAFailoverWhileTheOldMasterStillServes() throws Exception {
    try (RedisSentinels redis = start(3);
        Transport transport = transport(redis, RedisSentinels.MASTER_NAME, "watch")) {
      RedisServer old = redis.master();
      redis.sentinels().get(2).kill();
      assertThat(transport.clustered()).isFalse();
      assertThat(increment(transport, "n")).isEqualTo(1);
      Fixtures.Inbox inbox = new Fixtures.Inbox();
      Subscription subscription = transport.subscribe(0, bytes("c"), inbox);
      assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();

      // The sentinels cannot tell it of its demotion.
      old.call(client -> client.aclSetUser("default", "-slaveof", "-replicaof"));
      RedisServer successor = redis.failover();
      set(successor, "k", "new");
      eventually(() -> assertThat(get(transport, "k")).isEqualTo("new"));
      assertThat(old.<String>call(client -> client.info("replication"))).contains("role:master");

      assertThat(inbox.next()).isEqualTo(Fixtures.Inbox.LOST);
      assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
      successor.call(client -> client.publish("c", "again"));
      assertThat(inbox.next()).isEqualTo("again");
    }
  }

  @Test
  void trustsAMasterOnlyWhileSomethingVouchesForIt() {
    try (RedisSentinels redis = start(1);
        Transport transport = transport(redis, RedisSentinels.MASTER_NAME, "watch")) {
      try (Transport wrongName = transport(redis, "other", "watch");
          Transport wrongPassword = transport(redis, RedisSentinels.MASTER_NAME, "data")) {
        assertFails(RedisSetupException.class, () -> get(wrongName, "k"));
        assertFails(RedisSetupException.class, () -> get(wrongPassword, "k"));
      }
      RedisServer master = redis.master();
      RedisServer replica = redis.replica();
      assertThat(increment(transport, "k")).isEqualTo(1);

      redis.sentinels().get(0).kill();
      long checks = count(master, "cmdstat_hello:calls=");
      eventually(() -> assertThat(count(master, "cmdstat_hello:calls=")).isGreaterThan(checks + 2));
      assertThat(get(transport, "k")).isEqualTo("1");

      replica.call(Jedis::replicaofNoOne);
      eventually(
          () ->
              assertThat(assertFails(RedisUnavailableException.class, () -> get(transport, "k")))
                  .hasMessageContaining("Too few sentinels"));
    }
  }

  @Test
  void stopsReadingFromAMasterThatWasDemotedByHand() {
    try (RedisSentinels redis = start(1);
        RedisServer other = RedisServer.start();
        Transport transport = transport(redis, RedisSentinels.MASTER_NAME, "watch")) {
      increment(transport, "k");
      redis.master().call(client -> client.replicaof(other.host(), other.port()));
      eventually(
          () ->
              assertThat(assertFails(RedisUnavailableException.class, () -> get(transport, "k")))
                  .hasMessageContaining("is a replica"));
    }
  }
}
