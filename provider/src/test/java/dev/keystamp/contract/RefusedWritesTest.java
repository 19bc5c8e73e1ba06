package dev.keystamp.contract;

import static dev.keystamp.contract.Contract.NEW;
import static dev.keystamp.contract.Contract.OLD;
import static dev.keystamp.contract.Stage.awaitContact;
import static dev.keystamp.contract.Stage.awaitRepairs;
import static dev.keystamp.contract.User.BY_EMAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisServer;
import java.nio.file.Path;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;

/** A Redis that serves reads and refuses writes takes no application down. */
@Execution(ExecutionMode.CONCURRENT)
class RefusedWritesTest {
  @RegisterExtension final Stage stage = new Stage();

  enum Refusal {
    NOREPLICAS,
    MISCONF,
    PAUSE;

    void begin(Jedis redis) {
      switch (this) {
        case NOREPLICAS -> redis.configSet("min-replicas-to-write", "1");
        case PAUSE -> redis.clientPause(60_000, ClientPauseMode.WRITE);
        case MISCONF -> {
          // A snapshot cannot be renamed to what is a directory.
          assertThat(Path.of(redis.configGet("dir").get("dir"), "dump.rdb").toFile().mkdir())
              .isTrue();
          redis.configSet("save", "3600 1");
          redis.bgsave();
          Await.until("the failure", () -> redis.info().contains("rdb_last_bgsave_status:err"));
        }
      }
    }

    void end(Jedis redis) {
      redis.clientUnpause();
      redis.configSet("min-replicas-to-write", "0");
      redis.configSet("save", "");
    }
  }

  @ParameterizedTest
  @EnumSource(Refusal.class)
  void loadersAnswerAndOnlyWhatIsOwedMisses(Refusal refusal) {
    RedisServer server = stage.own(RedisServer.start());
    KeystampCache<Long, User> cache = stage.open(server.url(), User.plain(), "timeout=3s");
    KeystampCache<Long, User> peer = stage.open(server.url(), User.plain());
    cache.put(1L, OLD);
    cache.getOrLoad(2L, id -> OLD);
    assertThat(cache.get(2L)).isEqualTo(OLD);
    cache.put(7L, OLD);

    try (Jedis redis = server.client()) {
      refusal.begin(redis);
      assertThat(cache.getOrLoad(3L, id -> NEW)).isEqualTo(NEW);
      assertThatThrownBy(() -> cache.invalidate(7L)).isInstanceOf(RedisUnavailableException.class);

      assertThat(cache.getOrLoad(1L, Contract::noLoad)).isEqualTo(OLD);
      assertThat(cache.getOrLoad(2L, Contract::noLoad)).isEqualTo(OLD);
      assertThat(cache.getAll(Set.of(1L, 2L, 7L))).containsOnlyKeys(1L, 2L);
      assertThat(cache.containsKey(7L)).isFalse();
      assertThat(cache.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
      assertThat(Contract.keysOf(cache)).doesNotContain(7L);

      KeystampCache<Long, User> fresh =
          stage
              .own(new Clients(server.url()))
              .open(User.indexed("near.max-entries=9"), "timeout=3s");
      assertThat(fresh.getOrLoad(4L, id -> NEW)).isEqualTo(NEW);
      assertThat(fresh.getOrLoadBy(BY_EMAIL, NEW.email(), email -> NEW, User::id)).isEqualTo(NEW);
      refusal.end(redis);
    }

    awaitRepairs(cache);
    assertThat(peer.get(7L)).isNotEqualTo(OLD);
    assertThat(peer.get(1L)).isEqualTo(OLD);
  }

  @Test
  void aValueThatIsTooLargeIsSentOnce() {
    RedisServer server = stage.own(RedisServer.start("--proto-max-bulk-len", "1mb"));
    KeystampCache<Long, byte[]> cache =
        stage.own(new Clients(server.url())).open(new KeystampConfiguration<>());
    byte[] small = {1};
    byte[] large = new byte[2 << 20];
    new Random(1).nextBytes(large);
    cache.put(1L, small);

    assertThatThrownBy(() -> cache.invoke(1L, Contract.setting(() -> large)))
        .isInstanceOf(RedisAccessException.class);
    awaitContact(cache);
    awaitRepairs(cache);

    cache.put(2L, small);
    assertThat(cache.getOrLoad(3L, id -> large)).isEqualTo(large);
    awaitContact(cache);
    assertThat(cache.<byte[]>invoke(1L, (entry, none) -> entry.getValue())).isEqualTo(small);
    assertThat(cache.get(2L)).isEqualTo(small);
  }
}
