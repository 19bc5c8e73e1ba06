package dev.keystamp.contract;

import static dev.keystamp.contract.Contract.NEW;
import static dev.keystamp.contract.Contract.OLD;
import static dev.keystamp.contract.Stage.awaitContact;
import static dev.keystamp.contract.Stage.awaitRepairs;
import static dev.keystamp.contract.User.BY_TEAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryRemovedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A call that failed destroys nothing that it would not have replaced. */
@Execution(ExecutionMode.CONCURRENT)
class FailedCallsTest {
  @RegisterExtension final Stage stage = new Stage();

  private final RedisServer server = stage.own(RedisServer.start());
  private final FaultProxy network = stage.own(FaultProxy.start(server));

  /** The ways in which a change is decided: by Redis, after a read, and under a lock. */
  enum Path {
    DIRECT,
    READ_FIRST,
    LOCKED;

    KeystampConfiguration<Long, User> configuration() {
      return switch (this) {
        case DIRECT -> User.indexed();
        case READ_FIRST -> Policy.custom(User.indexed());
        case LOCKED -> new Backend().writing(User.indexed());
      };
    }
  }

  private KeystampCache<Long, User> peer() {
    return stage.open(server.url(), User.indexed());
  }

  private KeystampCache<Long, User> distant(KeystampConfiguration<Long, User> configuration) {
    return stage.open(network.url(), configuration, "timeout=3s");
  }

  private static void fails(Runnable call) {
    assertThatThrownBy(call::run).isInstanceOf(RedisUnavailableException.class);
  }

  /** A repair errs towards removal by one round trip, which a loaded machine stretches. */
  private static void aLittleLater() {
    Threads.sleep(250);
  }

  private void heal(KeystampCache<Long, User> cache) {
    network.heal();
    awaitContact(cache);
    awaitRepairs(cache);
  }

  @ParameterizedTest
  @EnumSource(Path.class)
  void conditionalWritesLeaveAnotherJvmsEntry(Path path) {
    KeystampCache<Long, User> peer = peer();
    KeystampCache<Long, User> cache = distant(path.configuration());
    assertThat(peer.putIfAbsent(7L, OLD)).isTrue();

    network.cut();
    fails(() -> cache.putIfAbsent(7L, NEW));
    fails(() -> cache.replace(7L, NEW, NEW));
    fails(() -> cache.remove(7L, NEW));
    fails(() -> cache.replaceIfVersion(7L, 1, NEW));
    heal(cache);

    assertThat(cache.putIfAbsent(7L, NEW)).isFalse();
    assertThat(peer.get(7L)).isEqualTo(OLD);
  }

  @ParameterizedTest
  @EnumSource(Path.class)
  void aPutRemovesWhatWasThereAndWhatIsLoadedButNoLaterPut(Path path) {
    KeystampCache<Long, User> peer = peer();
    KeystampCache<Long, User> cache = distant(path.configuration());
    peer.put(1L, User.of(1, 1));

    network.cut();
    for (long id : List.of(1L, 2L, 3L)) {
      fails(() -> cache.put(id, User.of(id, 2)));
    }
    aLittleLater();
    peer.getOrLoad(2L, id -> User.of(2, 1));
    peer.put(3L, User.of(3, 3));
    heal(cache);

    assertThat(peer.getAll(Set.of(1L, 2L, 3L))).isEqualTo(Map.of(3L, User.of(3, 3)));
  }

  @Test
  void aLargePutAllLeavesOtherKeys() {
    KeystampCache<Long, User> peer = stage.open(server.url(), User.plain());
    KeystampCache<Long, User> cache = distant(User.plain());
    peer.putAll(Map.of(-1L, OLD, 7L, OLD, 10_000L, OLD));

    network.cut();
    fails(() -> cache.putAll(User.many(10_001)));
    heal(cache);

    assertThat(peer.getAll(Set.of(-1L, 7L, 10_000L))).containsOnlyKeys(-1L);
  }

  @Test
  void aRemovalOfAGroupOwesThatGroup() {
    KeystampCache<Long, User> peer = peer();
    KeystampCache<Long, User> cache = distant(User.indexed());
    peer.put(1L, User.of(1, 1));
    peer.put(2L, new User(2, "two", "sales", 1));

    network.cut();
    fails(() -> cache.removeAllBy(BY_TEAM, "core"));
    aLittleLater();
    peer.put(3L, User.of(3, 1));
    peer.getOrLoad(4L, id -> User.of(4, 1));
    heal(cache);

    assertThat(peer.getAll(User.many(5).keySet())).containsOnlyKeys(2L, 3L);
  }

  @Test
  void aClearSparesLaterWritesAndFreesTheRest() {
    KeystampCache<Long, User> peer = peer();
    KeystampCache<Long, User> cache = distant(User.indexed());
    peer.put(1L, User.of(1, 1));

    network.cut();
    fails(cache::clear);
    aLittleLater();
    peer.put(2L, User.of(2, 1));
    peer.getOrLoad(3L, id -> User.of(3, 1));
    heal(cache);

    assertThat(peer.getAll(User.many(4).keySet())).containsOnlyKeys(2L);
    Await.until("the sweep", () -> server.call(redis -> redis.keys("*users*}:*")).size() == 1);
  }

  @Test
  void theJvmsOwnListenersHearOfARepair() {
    KeystampCache<Long, User> cache = distant(User.plain());
    List<Long> removed = new CopyOnWriteArrayList<>();
    CacheEntryRemovedListener<Long, User> listener =
        events -> events.forEach(event -> removed.add(event.getKey()));
    cache.registerCacheEntryListener(
        new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));
    cache.put(7L, OLD);

    server.call(redis -> redis.configSet("min-replicas-to-write", "1"));
    fails(() -> cache.invalidate(7L));
    server.call(redis -> redis.configSet("min-replicas-to-write", "0"));

    Await.until("the event", () -> !removed.isEmpty());
    assertThat(removed).containsExactly(7L);
  }

  @Test
  void aWriteFailsIfItCannotTakeItsUniqueKeyFromAnotherShard() {
    RedisCluster cluster = stage.own(RedisCluster.start(2));
    KeystampCache<Long, User> cache = stage.open(cluster.url(), User.indexed());
    cache.putAll(User.many(50));
    RedisServer refusing = cluster.masters().get(0);
    long owner = anyIdOn(refusing);
    long claimant = anyIdOn(cluster.masters().get(1));
    String email = User.of(owner, 1).email();

    refusing.call(redis -> redis.configSet("min-replicas-to-write", "1"));
    fails(() -> cache.put(claimant, new User(claimant, email, "core", 2)));
    assertThat(cache.get(owner)).isNull();
    refusing.call(redis -> redis.configSet("min-replicas-to-write", "0"));
    awaitRepairs(cache);

    Map<Long, User> left = stage.open(cluster.url(), User.indexed()).getAll(User.many(50).keySet());
    left.remove(claimant);
    assertThat(left).doesNotContainKey(owner).hasSize(48);
  }

  private static long anyIdOn(RedisServer node) {
    String key = node.call(redis -> redis.keys("*users*}:*")).iterator().next();
    return Long.parseLong(key.substring(key.lastIndexOf(':') + 1));
  }
}
