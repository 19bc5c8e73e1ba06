package dev.keystamp.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisSetupException;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.Restriction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryRemovedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** Keys that some rented servers refuse, and shards that hide behind a proxy. */
class RestrictedKeysTest {
  private static final Index<String, String> UNIQUE = Index.unique("value", value -> value);
  private static final Index<String, String> GROUP = Index.nonUnique("group", value -> value);

  @RegisterExtension
  static final RedisExtension<ImitatedService> STRICT =
      RedisExtension.of(
          () ->
              ImitatedService.over(
                  RedisServer.start(RedisOptions.defaults()),
                  Set.of(Restriction.GREEDY_HASH_TAGS, Restriction.REQUEST_LIMITS)));

  @RegisterExtension static final RedisExtension<RedisServer> ORDINARY = RedisExtension.server();

  static Stream<String> awkwardKeys() {
    return Stream.of(
        "/users/{id}", "}", "{\"a\":{}}", "x".repeat(4078), "x".repeat(5000), "{}".repeat(3000));
  }

  private static KeystampConfiguration<String, String> indexed() {
    return new KeystampConfiguration<String, String>().addIndex(UNIQUE).addIndex(GROUP);
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("awkwardKeys")
  void anAwkwardKeyWorksAsKeyAndAsIndexKey(String key) {
    List<String> removed = new CopyOnWriteArrayList<>();
    CacheEntryRemovedListener<String, String> listener =
        events -> events.forEach(event -> removed.add(event.getKey()));
    String twin = key + "y";
    try (Clients clients = new Clients(STRICT.url())) {
      KeystampCache<String, String> writer = clients.open(indexed());
      KeystampCache<String, String> reader =
          clients.open(
              indexed()
                  .addCacheEntryListenerConfiguration(
                      new MutableCacheEntryListenerConfiguration<>(
                          () -> listener, null, false, false)));
      writer.put(key, key);
      assertThat(writer.getOrLoad(twin, same -> twin)).isEqualTo(twin);

      assertThat(reader.getAll(Set.of(key, twin))).isEqualTo(Map.of(key, key, twin, twin));
      assertThat(Contract.keysOf(reader)).containsExactlyInAnyOrder(key, twin);
      assertThat(reader.getBy(UNIQUE, key)).isEqualTo(key);
      assertThat(reader.getAllBy(GROUP, twin)).isEqualTo(Map.of(twin, twin));
      assertThat(writer.<String>invoke(key, (entry, none) -> entry.getValue())).isEqualTo(key);

      assertThat(writer.removeAllBy(GROUP, key)).isEqualTo(1);
      assertThat(reader.get(key)).isNull();
      assertThat(reader.get(twin)).isEqualTo(twin);
      reader.removeAll();
      Await.until("both events", () -> removed.size() == 2);
      assertThat(removed).containsExactlyInAnyOrder(key, twin);
    }
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("awkwardKeys")
  void aNearCacheHearsOfAnAwkwardKey(String key) {
    try (Clients clients = new Clients(STRICT.url())) {
      KeystampCache<String, String> writer =
          clients.open(new KeystampConfiguration<>(), "prefix=near");
      KeystampCache<String, String> reader =
          clients.open(
              new KeystampConfiguration<String, String>().set("near.max-entries", "10"),
              "prefix=near");
      writer.put(key, "old");
      Await.until(
          "a near hit", () -> Clients.readsLocally(reader, key, STRICT.get().masters().get(0)));

      writer.put(key, "new");

      assertThat(reader.get(key)).isEqualTo("new");
    }
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("awkwardKeys")
  void anOrdinaryServerHasTheKeyAsFormatOneSpellsIt(String key) {
    try (Clients clients = new Clients(ORDINARY.url());
        Jedis redis = ORDINARY.get().client()) {
      redis.flushAll();
      clients.open(indexed()).put(key, key);

      assertThat(redis.get("app:users:{1cn}#u:value:" + key)).isEqualTo(key);
      assertThat(redis.exists("app:users:{1cn}:" + key)).isTrue();
    }
  }

  @Test
  void aCacheSpreadsBehindAProxyAndRefusesAJvmThatWouldNot() {
    try (Clients clients = new Clients(ORDINARY.url());
        Jedis redis = ORDINARY.get().client()) {
      redis.flushAll();
      clients.open(User.plain(), "sharded-proxy=true").putAll(User.many(1000));

      assertThat(redis.keys("app:users:*#")).hasSize(24);
      assertThat(Contract.keysOf(clients.open(User.plain(), "sharded-proxy=true"))).hasSize(1000);
      assertThatThrownBy(() -> clients.open(User.plain()).remove(7L))
          .isInstanceOf(RedisSetupException.class)
          .hasMessageContaining("sharded-proxy=true");

      clients.open(User.plain(), "prefix=other").put(7L, User.of(7, 1));
      assertThatThrownBy(
              () -> clients.open(User.plain(), "prefix=other", "sharded-proxy=true").get(7L))
          .hasMessageContaining("sharded-proxy=false");
    }
  }
}
