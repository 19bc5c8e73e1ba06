package dev.keystamp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryRemovedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The exported script has the effect of {@code invalidate}, called from Node.js. */
@Timeout(120)
abstract class OtherLanguagesContract extends Application {
  @TempDir Path folder;

  private static String typeOf(Object key) {
    return key instanceof Long
        ? "long"
        : key instanceof Integer ? "int" : key instanceof UUID ? "uuid" : "string";
  }

  @Test
  void findsEachKeyWhereAJvmPutItAndSparesTheOthers() throws IOException {
    List<Object> keys =
        new ArrayList<>(
            List.of(
                0L,
                42L,
                42,
                "42",
                "42i",
                "'42'",
                -1L,
                "-1",
                "+",
                Long.MIN_VALUE,
                Long.MAX_VALUE,
                Integer.MIN_VALUE,
                "",
                " ",
                "#tag",
                "@home",
                "1 it's 100%",
                "it's 100%",
                "grüße",
                "/users/{id}",
                "k".repeat(3000)));
    Random random = new Random(7);
    for (int i = 0; i < 8; i++) {
      keys.addAll(List.of(random.nextLong(), new UUID(random.nextLong(), random.nextLong())));
    }
    KeystampCache<Object, Object> cache = cache("it's \\ {odd}ü");
    keys.forEach(key -> cache.put(key, "v"));

    try (NodeService node = new NodeService(deployment().url(), cache.getName(), folder)) {
      while (!keys.isEmpty()) {
        Object key = keys.remove(0);
        assertThat(node.invalidate(typeOf(key), key)).isEqualTo("waited 0");
        assertThat(cache.get(key)).as("%s", key).isNull();
        assertThat(cache.getAll(Set.copyOf(keys))).hasSameSizeAs(keys);
      }
      cache.put(List.of("acme", 42L), "v");
      assertThat(node.invalidate("stored", "#['acme',42]")).isEqualTo("waited 0");
      assertThat(cache).isEmpty();
    }
  }

  @Test
  void reachesNearCachesListenersIndexesAndLoadsInFlight() throws IOException {
    KeystampCache<Long, User> users = users("near.max-entries", "10");
    List<Long> removed = new CopyOnWriteArrayList<>();
    CacheEntryRemovedListener<Long, User> listener =
        events -> events.forEach(event -> removed.add(event.getKey()));
    users.registerCacheEntryListener(
        new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));

    try (NodeService node = new NodeService(deployment().url(), "users", folder)) {
      Await.until("a near hit", () -> users.get(3L) == users.get(3L));
      assertThat(node.invalidate("long", 3)).isEqualTo("waited 1000");
      assertThat(users.get(3L)).isNull();
      assertThat(keysInRedis("*eve@example.org*")).isZero();
      Await.until("the event", () -> removed.equals(List.of(3L)));

      users.getOrLoad(
          7L,
          id -> {
            assertThat(node.invalidate("long", id)).startsWith("waited");
            return new User("old@example.org", "sales", null);
          });
      assertThat(users.get(7L)).isNull();
    }
  }

  @Test
  void aKeyThatDoesNotSuitItsTypeIsAnErrorAndRemovesNothing() throws IOException {
    KeystampCache<Long, User> users = users();
    try (NodeService node = new NodeService(deployment().url(), "users", folder)) {
      for (String bad :
          List.of(
              "long:01",
              "long:1.0",
              "long:",
              "long:9223372036854775808",
              "int:2147483648",
              "uuid:1",
              "number:1")) {
        String[] parts = bad.split(":", 2);
        assertThat(node.invalidate(parts[0], parts[1])).as(bad).contains("Give a type");
      }
      assertThat(node.invalidate("string", "k".repeat(5000))).contains("too long");
    }
    assertThat(users).hasSize(3);
  }

  @Test
  void theManualShowsTheCodeThatIsTested() throws IOException {
    assertThat(Files.readString(Path.of("../docs/reference/other-languages.md")))
        .contains(Files.readString(NodeService.EXAMPLE));
  }
}
