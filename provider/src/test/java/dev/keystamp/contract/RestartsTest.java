package dev.keystamp.contract;

import static dev.keystamp.contract.Contract.NEW;
import static dev.keystamp.contract.Contract.OLD;
import static dev.keystamp.contract.Stage.awaitContact;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** A server that comes back with an older state costs misses, and nothing else does. */
@Execution(ExecutionMode.CONCURRENT)
class RestartsTest {
  @RegisterExtension final Stage stage = new Stage();

  private final RedisServer server = stage.own(RedisServer.start());

  private KeystampCache<Long, User> open(String... settings) {
    return stage.open(server.url(), User.plain(settings));
  }

  private Set<String> entryKeys() {
    return server.call(redis -> redis.keys("*users*}:*"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"schema=", "tti=1h", "near.max-entries=10"})
  void whatWasRemovedOrReplacedSinceTheSnapshotStaysGone(String setting) {
    KeystampCache<Long, User> writer = open();
    KeystampCache<Long, User> reader = open(setting);
    writer.putAll(Map.of(7L, OLD, 8L, OLD));
    assertThat(reader.get(7L)).isEqualTo(OLD);
    server.call(Jedis::save);
    writer.remove(7L);
    writer.put(8L, NEW);
    writer.getCacheManager().close();

    server.restart();
    awaitContact(reader);

    assertThat(reader.get(7L)).isNull();
    assertThat(reader.get(8L)).isNull();
    Await.until("the sweep", () -> entryKeys().isEmpty());
    reader.put(7L, NEW);
    assertThat(open().get(7L)).isEqualTo(NEW);
  }

  @Test
  void aVersionIsNotUsedTwiceByAJvmThatStartsAfterwards() {
    KeystampCache<Long, User> before = open();
    long version = before.putVersioned(7L, OLD);
    server.call(Jedis::save);
    assertThat(before.replaceIfVersion(7L, version, NEW)).isTrue();
    before.getCacheManager().close();

    server.restart();

    KeystampCache<Long, User> after = open();
    assertThat(after.replaceIfVersion(7L, version, NEW)).isFalse();
    assertThat(after.putVersioned(7L, NEW)).isGreaterThan(version);
  }

  @Test
  void twoJvmsClearOnceAndEachLogsOneLine() {
    KeystampCache<Long, User> here = open();
    ChildJvm there = stage.application(server.url());
    assertThat(there.ask("put 7")).isEqualTo("done");
    server.call(Jedis::save);
    here.remove(7L);

    server.restart();
    awaitContact(here);
    here.put(8L, NEW);
    there.ask("reconnect 0");

    assertThat(there.ask("get 7")).isEqualTo("missing");
    assertThat(there.ask("put 9")).isEqualTo("done");
    assertThat(here.get(9L)).isNotNull();
    assertThat(there.errorOutput()).containsOnlyOnce("has restarted or taken over");
  }

  @Test
  void aCacheThatIsTheOnlyCopyKeepsItsEntries() {
    KeystampCache<Long, User> cache = open("after-failover=keep");
    cache.put(7L, OLD);
    server.call(Jedis::save);

    server.restart();
    awaitContact(cache);

    assertThat(cache.putIfAbsent(7L, NEW)).isFalse();
    assertThat(cache.get(7L)).isEqualTo(OLD);
    assertThat(open("after-failover=keep").get(7L)).isEqualTo(OLD);
  }

  @Test
  void aBrokenConnectionAndAFirstReplicaKeepTheData() {
    FaultProxy network = stage.own(FaultProxy.start(server));
    KeystampCache<Long, User> cache = stage.open(network.url(), User.plain());
    cache.put(7L, OLD);
    cache.getOrLoad(8L, id -> OLD);
    RedisServer replica = stage.own(RedisServer.start());
    replica.call(redis -> redis.replicaof(server.host(), server.port()));
    Await.until("the copy", () -> replica.call(Jedis::dbSize) > 0);

    network.disconnect();
    Await.until("a write", () -> catchThrowable(() -> cache.put(9L, NEW)) == null);

    assertThat(cache.get(7L)).isEqualTo(OLD);
    assertThat(cache.get(8L)).isEqualTo(OLD);
    assertThat(open().getAll(Set.of(7L, 8L, 9L))).hasSize(3);
  }

  @Test
  void aControlRecordOfTheFirstReleaseIsNotTakenForARestore() {
    KeystampCache<Long, User> before = open();
    before.put(7L, OLD);
    before.getCacheManager().close();
    try (Jedis redis = server.client()) {
      byte[] control = redis.keys("*users*}#".getBytes(UTF_8)).iterator().next();
      redis.set(control, Arrays.copyOf(redis.get(control), Format.CONTROL));
      redis.save();
    }
    server.restart();

    KeystampCache<Long, User> cache = open();
    assertThat(cache.get(7L)).isEqualTo(OLD);
    cache.put(8L, OLD);
    assertThat(cache.get(7L)).isEqualTo(OLD);

    // The snapshot names no history, but this JVM has seen the server change.
    cache.remove(7L);
    server.restart();
    awaitContact(cache);
    assertThat(cache.get(7L)).isNull();
  }

  @Test
  void withoutInfoAJvmNoticesThatItsOwnWriteIsGone() {
    RedisServer mute =
        stage.own(
            RedisServer.start(
                RedisOptions.defaults().user("app", "secret", "~*", "&*", "+@all", "-info")));
    ChildJvm jvm = stage.application(mute.url("app", "secret"));
    jvm.ask("put 7");
    mute.call(Jedis::save);
    mute.restart();
    jvm.ask("reconnect 0");
    assertThat(jvm.ask("get 7")).as("nothing was lost").isEqualTo("1");

    assertThat(jvm.ask("invalidate 7")).isEqualTo("done");
    mute.restart();
    jvm.ask("reconnect 0");

    assertThat(jvm.ask("get 7")).isEqualTo("missing");
    assertThat(jvm.errorOutput()).containsOnlyOnce("does not answer INFO");
  }
}
