package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.count;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.inBackground;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.open;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

@Timeout(60)
class ReplicationTest {
  @AutoClose final RedisServer master = RedisServer.start();
  @AutoClose final RedisServer replica = RedisServer.start();
  @AutoClose final Fixtures.Log log = new Fixtures.Log();

  private Transport waitingForOne(Duration timeout) {
    try (Transport loader = open(master.port(), Fixtures.PATIENT)) {
      increment(loader, "loads the script");
    }
    return open(
        master.port(),
        setup -> {
          setup.timeout = timeout;
          setup.waitReplicas = 1;
        });
  }

  @Test
  void aWriteWaitsForItsReplicaAndAReadDoesNot() throws Exception {
    try (Transport transport = waitingForOne(Duration.ofSeconds(60))) {
      Future<Long> write = inBackground(() -> increment(transport, "k"));
      eventually(() -> assertThat(get(transport, "k")).isEqualTo("1"));
      assertThat(write).isNotDone();
      replica.call(client -> client.replicaof(master.host(), master.port()));
      assertThat(write.get()).isEqualTo(1);
      assertThat(replica.<String>call(client -> client.get("k"))).isEqualTo("1");
      assertThat(log.linesWith("replicas")).isEmpty();
    }
  }

  @Test
  void aShortfallIsLoggedAtItsStartAndEnd() {
    try (Transport transport = waitingForOne(Duration.ofSeconds(2))) {
      for (long i = 1; i <= 20; i++) {
        assertThat(increment(transport, "k")).isEqualTo(i);
      }
      assertThat(count(master, "cmdstat_wait:calls=")).isLessThan(10);
      replica.call(client -> client.replicaof(master.host(), master.port()));
      eventually(
          () -> {
            increment(transport, "k");
            assertThat(log.linesWith("confirm writes again")).hasSize(1);
          });
      assertThat(log.linesWith("Only 0 of 1 replicas")).hasSize(1);
    }
  }

  @Test
  void aWriteFailsIfItsMasterDiesBeforeAReplicaHasIt() throws Exception {
    try (Transport transport = waitingForOne(Duration.ofSeconds(60))) {
      Future<?> write =
          inBackground(
              () -> assertFails(RedisUnavailableException.class, () -> increment(transport, "k")));
      eventually(() -> assertThat(get(transport, "k")).isEqualTo("1"));
      master.kill();
      write.get();
    }
  }

  @Test
  void aServerThatHasBecomeAReplicaIsLeftUntilItIsAMasterAgain() {
    try (Transport transport = open(replica.port(), Fixtures.PATIENT)) {
      increment(transport, "k");
      replica.call(client -> client.replicaof(master.host(), master.port()));
      assertThat(assertFails(RedisUnavailableException.class, () -> increment(transport, "k")))
          .hasMessageContaining("is a replica");
      assertFails(RedisUnavailableException.class, () -> get(transport, "k"));
      replica.call(Jedis::replicaofNoOne);
      eventually(() -> increment(transport, "k"));
    }
  }
}
