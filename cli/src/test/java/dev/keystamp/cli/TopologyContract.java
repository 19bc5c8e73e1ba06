package dev.keystamp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.keystamp.KeystampCache;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.FrameworkCache;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** What must work on a single server and on a cluster. */
abstract class TopologyContract extends Application {

  @Test
  void listsAndClearsCaches() {
    users().getOrLoad(9L, id -> null);
    KeystampCache<Object, Object> odd = cache("a:b{c}*");
    odd.putAll(LongStream.range(0, 700).boxed().collect(Collectors.toMap(i -> i, i -> "v")));

    Run list = keystamp("list", "--json").exits(0);
    assertThat(list.column("cache")).containsExactly("a:b{c}*", "users");
    assertThat(list.column("entries")).containsExactly("700", "3");
    JsonObject first = list.json().get(0);
    assertThat(first.get("bytes").getAsLong()).isGreaterThan(700 * 40);
    assertThat(first.getAsJsonArray("shards")).hasSameSizeAs(deployment().masters());

    Run.withInput(deployment().url(), "a:b{c}*\n", "clear", "a:b{c}*").exits(0);
    assertThat(odd.get(1L)).isNull();
    assertThat(keysInRedis("*}:*")).isEqualTo(4);
    assertThat(keystamp("list").exits(0).out()).containsPattern("users +3 ");
  }

  @Test
  void countsOnlyWhatApplicationsAreServed() {
    KeystampCache<Long, User> users = users("stale-if-error", "1h");
    users.put(4L, new User("x", "y", null), Duration.ofMillis(1));
    for (RedisServer master : deployment().masters()) {
      try (Jedis client = master.client()) {
        client.keys("*email:eve*").forEach(client::del);
      }
    }
    Await.until("the short life to end", () -> !users.containsKey(4L));

    assertThat(users).hasSize(2);
    assertThat(keystamp("list", "--json").exits(0).column("entries")).containsExactly("2");
    assertThat(keystamp("keys", "users").exits(0).out().lines()).containsOnly("1L", "2L");
  }

  @Test
  void aCacheThatIsOnlyNamedLikeHibernatesTimestampsIsClearedWhole() {
    KeystampCache<Object, Object> cache = cache("default-update-timestamps-region");
    LongStream.range(0, 100).forEach(key -> cache.put(key, "v"));

    assertThat(keystamp("list", "--json").exits(0).column("entries")).containsExactly("100");
    keystamp("clear", cache.getName(), "--yes").exits(0);

    assertThat(cache).isEmpty();
  }

  @Test
  void showsAndEvictsByKeyAndByIndex() {
    KeystampCache<Long, User> users = users("ttl", "10m");

    JsonObject entry = keystamp("show", "users", "1", "--json").exits(0).json().get(0);
    assertThat(entry.get("key").getAsString()).isEqualTo("1L");
    assertThat(entry.get("state").getAsString()).isEqualTo("live");
    assertThat(entry.get("version").getAsLong()).isEqualTo(users.getVersioned(1L).version());
    assertThat(entry.get("ageMillis").getAsLong()).isBetween(0L, 60_000L);
    assertThat(entry.get("ttlMillis").getAsLong()).isBetween(540_000L, 600_000L);
    assertThat(entry.get("className").getAsString()).isEqualTo(User.class.getName());
    assertThat(keystamp("show", "users", "--index", "email", "ADA@example.org").exits(0).out())
        .contains("1L", "email = ada@example.org", "team = core", "\"team\": \"core\"")
        .doesNotContain("hunter2");
    assertThat(keystamp("show", "users", "-i", "team", "core", "--json").exits(0).column("key"))
        .containsExactlyInAnyOrder("1L", "2L");

    assertThat(keystamp("evict", "users", "-i", "team", "core").exits(0).out())
        .isEqualTo("evicted 2 under team = core\n");
    assertThat(keystamp("keys", "users").exits(0).out()).isEqualTo("3L\n");
    assertThat(keystamp("evict", "users", "3").exits(0).out()).isEqualTo("evicted 3L\n");
    assertThat(users).isEmpty();
  }

  @Test
  void watchesChanges() {
    KeystampCache<Long, User> users = users();
    Run watch = keystamp("watch", "users", "--count", "4", "--json");
    Await.until("the watch to begin", () -> watch.err().contains("Watching"));

    users.put(4L, new User("x", "y", null));
    users.put(4L, new User("x", "z", null));
    users.remove(4L);
    Await.until("the output", () -> watch.out().contains("removed"));
    users.clear();

    assertThat(watch.exits(0).column("event"))
        .containsExactly("created", "updated", "removed", "cleared");
    assertThat(watch.json().get(0).get("key").getAsString()).isEqualTo("4L");
    assertThat(watch.json().get(0).get("className").getAsString()).endsWith("User");
  }

  @Test
  void watchesExpiriesOnlyWhenAsked() {
    KeystampCache<Long, User> users = users();
    Run asked = keystamp("watch", "users", "--expiries", "--count", "2", "--json");
    Run plain = keystamp("watch", "users", "--count", "2", "--json");
    Await.until(
        "the watches to begin",
        () -> asked.err().contains("Watching") && plain.err().contains("Watching"));

    users.put(4L, new User("x", "y", null), Duration.ofMillis(50));

    assertThat(asked.exits(0).column("event")).containsExactly("created", "expired");
    assertThat(asked.column("key")).containsOnly("4L");
    users.remove(1L);
    assertThat(plain.exits(0).column("event")).containsExactly("created", "removed");
  }

  @ParameterizedTest
  @CsvSource({
    "com.shop.Order, false",
    "orders/com.shop.Order##NaturalId, false",
    "on-one-clock, true"
  })
  void reachesHibernateRegionsAndRefusesTheirOlderFills(String name, boolean oneClock) {
    ManagerAccess access = ManagerAccess.of(manager);
    try (CacheAccess<Object, Object> region =
        access.open(new FrameworkCache(name, name, "mapping", oneClock))) {
      BiFunction<Object, Long, Boolean> fill =
          (key, nanos) ->
              region
                  .in(access.begin(nanos))
                  .tokenFor(key, true)
                  .fill(NewEntry.of(1L))
                  .toCompletableFuture()
                  .join();
      for (String key : List.of("orders", "lines", "users")) {
        Await.until("a fill", () -> fill.apply(key, System.nanoTime()));
      }
      long began = System.nanoTime();

      Run evict = keystamp("evict", name, "orders", "lines", "42", "--json").exits(1);

      assertThat(evict.column("evicted")).containsExactly("1", "1", "0");
      Function<Object, Boolean> fills = key -> fill.apply(key, began);
      assertThat(List.of("orders", 42L, "other").stream().map(fills))
          .containsExactly(false, false, true);
      assertThat(keystamp("keys", name).exits(0).out().lines()).containsOnly("users", "other");
    }
  }

  @Test
  void doctorChecksEveryMasterAndLeavesNothing() {
    Run doctor = keystamp("doctor", "--json").exits(0);

    assertThat(doctor.column("check"))
        .containsOnly(
            "connection",
            "version",
            "eviction",
            "persistence",
            "round-trip",
            "tls",
            "features",
            "acl")
        .hasSize(5 * deployment().masters().size() + 3);
    assertThat(doctor.out()).contains("Set maxmemory");
    assertThat(keysInRedis("*")).isZero();
  }
}
