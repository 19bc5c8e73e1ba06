package dev.keystamp.near;

import static dev.keystamp.near.Fleet.plain;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expired events, and what they leave in Redis. */
class ExpiredEventsTest {
  private static final String BOOKKEEPING = "*#?*";

  @RegisterExtension final Fleet fleet = new Fleet();

  private static Ears<String, String> listen(KeystampCache<String, String> cache) {
    return new Ears.ForExpiry<String, String>().on(cache);
  }

  private static List<String> expired(Ears<String, String> ears) {
    return ears.heard().stream().filter(event -> event.startsWith("EXPIRED")).toList();
  }

  @Test
  @SideBySide
  void arriveWithoutKeyspaceNotifications() {
    KeystampCache<String, String> writer = fleet.open(plain());
    Ears<String, String> ears = listen(fleet.open(plain()));
    writer.put("k", "1", Duration.ofMillis(100));
    ears.expect("CREATED k 1 -", "EXPIRED k 1 1");
    assertThat(configured("notify-keyspace-events"))
        .isEqualTo(Map.of("notify-keyspace-events", ""));
  }

  private Map<String, String> configured(String name) {
    return fleet.redis().call(jedis -> jedis.configGet(name));
  }

  @Test
  @SideBySide
  void reachEachListenerOnceAndLeaveNothingBehind() {
    KeystampCache<String, String> writer =
        fleet.open(Fleet.<String, String>plain().set("ttl", "200ms"));
    List<Ears<String, String>> all = List.of(listen(writer), listen(fleet.open(plain())));
    Map<String, String> many = new HashMap<>();
    for (int i = 0; i < 500; i++) {
      many.put("k" + i, "v" + i);
    }
    writer.putAll(many);
    Await.until("an empty Redis", () -> fleet.keys("*").size() == 1);
    writer.put("end", "1", Duration.ofHours(1));

    for (Ears<String, String> ears : all) {
      Await.until("the end", () -> ears.heard().contains("CREATED end 1 -"));
      assertThat(expired(ears).stream().sorted().toList())
          .isEqualTo(
              many.keySet().stream()
                  .map(key -> "EXPIRED %s %2$s %2$s".formatted(key, many.get(key)))
                  .sorted()
                  .toList());
    }
  }

  @Test
  @SideBySide
  void coverEntriesFromBeforeTheListenerCame() {
    KeystampCache<String, String> writer = fleet.open(plain());
    KeystampCache<String, String> cache = fleet.open(plain());
    cache.put("eternal", "1");
    writer.put("k", "2", Duration.ofMillis(2500));
    listen(cache).expect("EXPIRED k 2 2");
    assertThat(fleet.keys(BOOKKEEPING)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "100"})
  @SideBySide
  void waitForASlidingEntry(String nearEntries) {
    KeystampCache<String, String> reader =
        fleet.open(
            Fleet.<String, String>plain()
                .set("tti", "1500ms")
                .set("near.max-entries", nearEntries));
    Ears<String, String> ears = listen(fleet.open(plain()));
    reader.put("read", "1");
    reader.get("read");
    reader.put("unread", "2");
    Await.until("the first expiry", () -> reader.get("read") == null || !expired(ears).isEmpty());
    assertThat(expired(ears)).isEqualTo(List.of("EXPIRED unread 2 2"));
    ears.expect("CREATED read 1 -", "CREATED unread 2 -", "EXPIRED unread 2 2", "EXPIRED read 1 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"another client", "own", "own, synchronous"})
  @SideBySide
  void comeBeforeTheKeyIsCreatedAgain(String whose) {
    FeedProxy feed = fleet.own(new FeedProxy(fleet.redis())).delay(20);
    KeystampCache<String, String> cache = fleet.open(feed.url(), plain());
    KeystampCache<String, String> writer = whose.startsWith("own") ? cache : fleet.open(plain());
    Ears<String, String> ears =
        new Ears.ForExpiry<String, String>().on(cache, whose.endsWith("synchronous"));
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      writer.put("k", "" + i, Duration.ofMillis(5));
      Await.until("the deadline", () -> fleet.keys("*}:*").isEmpty());
      expected.add("CREATED k %d -".formatted(i));
      expected.add("EXPIRED k %d %1$d".formatted(i));
    }
    assertThat(ears.await(10)).isEqualTo(expected);
  }

  @Test
  @SideBySide
  void doNotComeForWhatWasReplacedRemovedOrCleared() {
    KeystampCache<String, String> writer = fleet.open(plain());
    Ears<String, String> ears = listen(fleet.open(plain()));
    Duration life = Duration.ofMillis(1500);
    writer.put("cleared", "1", life);
    writer.clear();
    writer.put("removed", "2", life);
    writer.remove("removed");
    writer.put("replaced", "3", life);
    writer.put("replaced", "eternal");
    writer.put("updated", "4", life);
    writer.put("updated", "5", life);

    Await.until("the expiry", () -> !expired(ears).isEmpty());
    assertThat(expired(ears)).isEqualTo(List.of("EXPIRED updated 5 5"));
    assertThat(fleet.keys(BOOKKEEPING)).isEmpty();
  }

  @Test
  @SideBySide
  void waitForAListenerThatIsBrieflyCutOff() {
    FaultProxy network = fleet.own(FaultProxy.start(fleet.redis()));
    KeystampCache<String, String> writer = fleet.open(plain());
    Ears<String, String> ears = listen(fleet.open(network.url(), plain()));
    network.cut();
    writer.put("k", "1", Duration.ofMillis(50));
    Await.until("the deadline", () -> !writer.containsKey("k"));
    network.heal();
    Await.until("the expiry", () -> expired(ears).equals(List.of("EXPIRED k 1 1")));
  }

  @Test
  @SideBySide
  void costNothingWithoutSuchAListener() {
    KeystampCache<String, String> cache = fleet.open(plain());
    Ears<String, String> ears = new Ears<String, String>().on(cache);
    cache.put("k", "1", Duration.ofHours(1));
    ears.await(1);
    long scans = fleet.calls("scan");
    long scripts = fleet.calls("evalsha");
    Await.until("the listener's next renewal", () -> fleet.calls("evalsha") > scripts);
    assertThat(fleet.keys(BOOKKEEPING)).isEmpty();
    assertThat(fleet.calls("zrangebyscore")).isZero();
    assertThat(scans).as("only the check of the server").isLessThanOrEqualTo(1);
  }

  @Test
  @SideBySide
  void leaveOnlyExpiringKeysWhenTheListenerGoes() {
    KeystampCache<String, String> cache = fleet.open(plain());
    CacheEntryListenerConfiguration<String, String> listener =
        new Ears.ForExpiry<String, String>().configuration(true, false);
    cache.registerCacheEntryListener(listener);
    cache.put("k", "1", Duration.ofMillis(1500));
    cache.deregisterCacheEntryListener(listener);
    assertThat(fleet.keys(BOOKKEEPING).size()).isEqualTo(2);
    for (String key : fleet.keys(BOOKKEEPING)) {
      long left = fleet.redis().call(jedis -> jedis.pttl(key));
      assertThat(left).as(key).isBetween(1L, 31_600L);
    }

    Await.until("the expiry", () -> cache.get("k") == null);
    cache.put("k", "eternal");
    Ears<String, String> late = listen(cache);
    Await.until("the leftovers to go", () -> fleet.keys(BOOKKEEPING).isEmpty());
    assertThat(late.heard()).isEmpty();
  }
}
