package dev.keystamp.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import dev.keystamp.internal.engine.tx.Transactions;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import javax.cache.CacheException;
import javax.cache.expiry.EternalExpiryPolicy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final Duration LONG = Duration.ofMinutes(1);

  private final List<AutoCloseable> opened = new ArrayList<>();
  private CacheEngine<Object, Object> engine;
  private Transactions<Object, Object> reader;
  private Transactions<Object, Object> writer;

  @BeforeEach
  void openTwoClients() {
    redis.get().flushAll();
    engine = client(Object.class);
    reader = engine.transactions();
    writer = client(Object.class).transactions();
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  private <V> CacheEngine<Object, V> client(Class<V> type) {
    ClassLoader loader = getClass().getClassLoader();
    ManagerRuntime host =
        new ManagerRuntime(
            Settings.load(URI.create(redis.url()), loader, new Properties()), loader);
    CacheEngine<Object, V> made =
        new CacheEngine<>(
            host,
            new CacheDefinition<>(
                "rows",
                Object.class,
                type,
                host.settings().cache("rows", Map.of()),
                List.of(),
                new EternalExpiryPolicy(),
                null,
                null,
                Purpose.TRANSACTIONS_ON_ONE_CLOCK));
    opened.addAll(List.of(made, host));
    made.transactions().open();
    return made;
  }

  /** A moment that is surely later than all writes so far, however slow the last reply was. */
  private static long later() {
    return System.nanoTime() + Duration.ofSeconds(5).toNanos();
  }

  private Object stored(Object key) {
    return engine.reads().get(key).value();
  }

  private Set<String> keys(String pattern) {
    return redis.get().call(jedis -> jedis.keys(pattern));
  }

  private void lose(String pattern) {
    assertThat(keys(pattern)).isNotEmpty().allMatch(key -> redis.get().call(j -> j.del(key)) == 1);
  }

  @Test
  void aFillIsRefusedOnlyForTheKeyThatChanged() throws Exception {
    Thread.sleep(500); // Far enough from the journal's start for a slow reply not to matter.
    long began = System.nanoTime();
    writer.release("changed", writer.hold("changed", LONG), null);

    assertThat(reader.fill("changed", "old", began, false)).isFalse();
    assertThat(reader.fill("other", "v", began, false)).isTrue();
    assertThat(reader.fill("changed", "new", later(), false)).isTrue();
    assertThat(reader.fill("changed", "again", later(), false)).isFalse();
    assertThat(stored("changed")).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*#", "*#journal", "*:row", "*"})
  void losingAKeyLetsNoOldFillIn(String lost) {
    long began = System.nanoTime();
    assertThat(writer.release("row", writer.hold("row", LONG), "new")).isTrue();
    lose(lost);

    assertThat(reader.fill("row", "old", began, true)).isFalse();
    assertThat(stored("row")).isIn("new", null);
    assertThat(reader.recordLastChange("row", time -> time).orElse(Long.MAX_VALUE))
        .isGreaterThanOrEqualTo(reader.timeAt(began));
  }

  @Test
  void aJournalThatOverflowsLetsNoOldFillIn() {
    long began = System.nanoTime();
    writer.release("row", 0, null);
    for (long key = 0; key < Format.JOURNAL_KEYS; key++) {
      writer.release(key, 0, null);
    }
    assertThat(reader.fill("row", "old", began, false)).isFalse();
    assertThat(reader.fill("row", "new", later(), false)).isTrue();
  }

  @Test
  void aKeyStaysEmptyUntilItsLastHolderHasLeft() {
    long first = writer.hold("row", LONG);
    long second = reader.hold("row", LONG);
    assertThat(writer.release("row", first, "first")).isFalse();
    writer.release("row", first, "repeated after a lost reply");
    assertThat(reader.fill("row", "old", later(), false)).isFalse();
    assertThat(reader.recordLastChange("row", time -> time)).isEmpty();

    assertThat(reader.release("row", second, "second")).isFalse();
    assertThat(stored("row")).isNull();
    assertThat(keys("*#h:*")).isEmpty();
    assertThat(reader.fill("row", "new", later(), false)).isTrue();
  }

  @Test
  void aHolderThatDiedIsForgottenWhileOthersComeAndGo() throws Exception {
    writer.hold("row", Duration.ofMillis(150));
    long living = reader.hold("row", LONG);
    Thread.sleep(200);
    reader.release("row", living, null);

    assertThat(reader.fill("row", "new", later(), false)).isTrue();
  }

  @Test
  void losingTheListOfHoldersEndsNoHold() {
    writer.hold("row", LONG);
    writer.hold("row", LONG);
    lose("*#h:*");
    reader.release("row", reader.hold("row", LONG), "value");

    assertThat(reader.fill("row", "old", later(), false)).isFalse();
  }

  @Test
  void aHolderWhoseHoldWasLostRemovesWhatIsThere() {
    long token = writer.hold("row", LONG);
    lose("*:row");
    assertThat(reader.fill("row", "old", later(), false)).isFalse();
    assertThat(reader.recordLastChange("row", time -> time)).isEmpty();
    assertThat(reader.release("row", reader.hold("row", LONG), "other")).isTrue();

    assertThat(writer.release("row", token, "mine")).isFalse();
    assertThat(stored("row")).isNull();
  }

  @Test
  void aHoldOutlastsAClearButStoresNothingAfterIt() {
    long token = writer.hold("row", LONG);
    reader.clear();
    assertThat(reader.fill("row", "old", later(), false)).isFalse();
    assertThat(writer.release("row", token, "mine")).isFalse();
    assertThat(reader.fill("row", "new", later(), false)).isTrue();
  }

  @Test
  void theWholeCacheStaysEmptyUntilItsLastHolderHasLeft() {
    assertThat(reader.fill("row", "old", later(), false)).isTrue();
    long first = writer.holdAll(LONG);
    long second = reader.holdAll(LONG);
    assertThat(stored("row")).isNull();
    writer.releaseAll(first);
    assertThat(reader.fill("row", "old", later(), false)).isFalse();
    assertThat(writer.release("row", writer.hold("row", LONG), "mine")).isFalse();

    long began = System.nanoTime();
    reader.releaseAll(second);
    assertThat(reader.fill("other", "old", began, false)).isFalse();
    assertThat(reader.fill("row", "new", later(), false)).isTrue();
  }

  @Test
  void theLastChangeIsStoredUntilTheNextOne() {
    long before = writer.timeAt(System.nanoTime());
    writer.release("table", writer.hold("table", LONG), null);
    long changed = reader.recordLastChange("table", time -> time).orElseThrow();
    assertThat(changed).isBetween(before, reader.timeAt(later()));
    assertThat(stored("table")).isEqualTo(changed);

    writer.release("other", writer.hold("other", LONG), null);
    lose("*:table");
    assertThat(reader.recordLastChange("table", time -> time)).hasValue(changed);

    writer.hold("table", LONG);
    assertThat(stored("table")).isNull();
  }

  @Test
  void aValueThatCannotBeEncodedStillEndsItsHold() {
    long token = writer.hold("row", LONG);
    assertThatThrownBy(() -> writer.release("row", token, new ReentrantLock()))
        .isInstanceOf(CacheException.class);
    assertThat(reader.fill("row", "new", later(), false)).isTrue();
  }

  @Test
  void anEntryThatCannotBeDecodedMakesWayForAFill() {
    reader.fill("row", "text", later(), false);
    CacheEngine<Object, Long> numbers = client(Long.class);
    numbers.transactions().discardUndecodable(numbers.reads().get("row"));

    assertThat(numbers.transactions().fill("row", 7L, later(), false)).isTrue();
  }
}
