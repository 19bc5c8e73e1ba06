package dev.keystamp.contract;

import static dev.keystamp.contract.Contract.NEW;
import static dev.keystamp.contract.Contract.OLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.jcache.ManagedCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Invalidations that a JVM could not send do not die with it. */
@Execution(ExecutionMode.CONCURRENT)
class RosterTest {
  private static final String TIMEOUT = "timeout=2s";

  @RegisterExtension final Stage stage = new Stage();

  private final RedisServer server = stage.own(RedisServer.start());

  private Set<String> rosterKeys() {
    return server.call(redis -> redis.keys("*#roster*"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"killed", "shut down"})
  void aRowThatChangedWhileRedisWasFrozenIsNotReadThoughItsWriterHasGone(String end) {
    FaultProxy network = stage.own(FaultProxy.start(server));
    ChildJvm writer = stage.application(network.url(), TIMEOUT);
    KeystampCache<Long, User> reader = stage.open(server.url(), User.plain(), TIMEOUT);
    KeystampCache<Long, User> holder =
        stage.open(server.url(), User.plain("near.max-entries=10"), TIMEOUT);
    reader.getOrLoad(7L, id -> OLD);
    reader.put(8L, OLD);
    Await.until("a copy", () -> holder.get(7L) != null && nearSizeOf(holder) == 1);

    server.freeze();
    network.blackHole();
    assertThat(writer.ask("invalidate 7")).isEqualTo("failed");
    if (end.equals("killed")) {
      writer.kill();
    } else {
      writer.closeInput();
      writer.awaitExit();
    }
    server.thaw();

    Await.until(
        "loaded entries to be trusted again",
        () -> {
          assertThat(reader.get(7L)).isNull();
          assertThat(holder.get(7L)).isNull();
          reader.getOrLoad(9L, id -> NEW);
          return reader.get(9L) != null && holder.get(9L) != null;
        });
    assertThat(stage.open(server.url(), User.plain()).get(7L)).isNull();
    assertThat(reader.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
    assertThat(holder.get(8L)).as("an entry that may be the only copy").isEqualTo(OLD);
  }

  private static long nearSizeOf(KeystampCache<?, ?> cache) {
    return ((ManagedCache<?, ?>) cache).engine().nearSize();
  }

  @Test
  void anOutageThatEverybodySurvivesCostsOnlyWhatIsOwed() {
    KeystampCache<Long, User> writer = stage.open(server.url(), User.plain(), TIMEOUT);
    KeystampCache<Long, User> reader = stage.open(server.url(), User.plain(), TIMEOUT);
    stage.open(server.url(), User.plain()).getCacheManager().close();
    reader.getOrLoad(7L, id -> OLD);
    reader.getOrLoad(8L, id -> OLD);
    assertThat(reader.getAll(Set.of(7L, 8L))).hasSize(2);
    server.freeze();
    assertThatThrownBy(() -> writer.invalidate(7L)).isInstanceOf(RedisUnavailableException.class);
    server.thaw();

    Await.until(
        "loaded entries to be trusted again",
        () -> {
          assertThat(reader.get(7L)).isNull();
          return reader.get(8L) != null;
        });
    assertThat(reader.get(7L)).isNull();
  }

  @Test
  void aCacheThatClosesInDebtHasItsManagerReportThat() {
    FaultProxy network = stage.own(FaultProxy.start(server));
    KeystampCache<Long, User> writer = stage.open(network.url(), User.plain(), TIMEOUT);
    KeystampCache<Long, User> reader = stage.open(server.url(), User.plain());
    reader.getOrLoad(7L, id -> OLD);
    assertThat(reader.get(7L)).isEqualTo(OLD);
    network.cut();
    assertThatThrownBy(() -> writer.invalidate(7L)).isInstanceOf(RedisUnavailableException.class);
    writer.close();
    network.heal();

    Await.until("the report", () -> reader.get(7L) == null);
  }

  @Test
  void theLastManagerTakesTheRosterAway() {
    KeystampCache<Long, User> cache = stage.open(server.url(), User.plain());
    assertThat(rosterKeys()).isNotEmpty();

    cache.getCacheManager().close();

    assertThat(rosterKeys()).isEmpty();
  }
}
