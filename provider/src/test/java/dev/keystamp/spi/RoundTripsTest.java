package dev.keystamp.spi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.spi.Clients.Client;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.cache.processor.EntryProcessor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The waits that a caller sees do not grow with its keys. */
class RoundTripsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private final Clients clients = new Clients();
  private FaultProxy network;
  private Client client;
  private KeystampCache<Object, Object> cache;

  @BeforeEach
  void connect() {
    redis.get().flushAll();
    network = FaultProxy.start(redis.get());
    client = clients.open(network.url(), "keystamp.timeout=30s");
    cache = client.cache();
  }

  @AfterEach
  void close() {
    clients.close();
    network.close();
  }

  /** The first run opens connections and loads scripts. */
  private int tripsOf(Consumer<List<Object>> work, int size) {
    network.roundTrips(
        () -> work.accept(IntStream.range(0, size).<Object>mapToObj(i -> "first" + i).toList()));
    List<Object> keys = IntStream.range(0, size).<Object>mapToObj(i -> "second" + i).toList();
    return network.roundTrips(() -> work.accept(keys));
  }

  @Test
  void aMissTakesTwoAndItsFillIsReadBack() {
    assertThat(tripsOf(keys -> cache.getOrLoad(keys.get(0), key -> "row"), 1)).isEqualTo(2);
    for (int i = 0; i < 200; i++) {
      cache.getOrLoad(i, key -> "row");
      assertThat(cache.get(i)).isEqualTo("row");
    }
    assertThat(network.roundTrips(() -> cache.getOrLoad(0, key -> "again"))).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 600})
  void aTransactionTakesTwoHoweverManyKeysAndCachesItChanges(int size) {
    CacheAccess<Object, Object> other =
        client.manager().open(new FrameworkCache("b", "b", "", false));
    Consumer<List<Object>> work =
        keys -> {
          Transaction transaction = client.manager().begin(System.nanoTime());
          other.in(transaction).evict(keys);
          keys.forEach(key -> client.access().in(transaction).put(key, NewEntry.of("new")));
          transaction.prepare();
          transaction.complete(Transaction.Outcome.COMMITTED);
        };
    assertThat(tripsOf(work, size)).isEqualTo(2);
    assertThat(cache.get("second" + (size - 1))).isEqualTo("new");
  }

  @Test
  void aChangeTakesOneAtEachEnd() {
    assertThat(tripsOf(keys -> cache.changingAll(keys).close(), 500)).isEqualTo(2);
  }

  @Test
  void processorsOfManyKeysTakeTwo() {
    EntryProcessor<Object, Object, Object> setting =
        (entry, arguments) -> {
          entry.setValue("set");
          return null;
        };
    assertThat(tripsOf(keys -> cache.invokeAll(Set.copyOf(keys), setting), 500)).isEqualTo(2);
    assertThat(cache.get("second499")).isEqualTo("set");
  }
}
