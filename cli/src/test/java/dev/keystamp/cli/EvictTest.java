package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryRemovedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EvictTest extends Application {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  record LineId(long order, String sku) {}

  private static final UUID ID = UUID.fromString("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");

  @Override
  RedisDeployment deployment() {
    return redis.get();
  }

  @Test
  void everyPrintedKeyEvictsItsOwnEntryAndNoOther() {
    List<Object> keys =
        List.of(
            42L,
            42,
            "42",
            "42L",
            "42i",
            "'42'",
            -1L,
            (short) 42,
            1.5,
            new BigDecimal("1.5"),
            true,
            "true",
            "#true",
            ID,
            ID.toString(),
            "@" + ID,
            "",
            " ",
            "a\nb",
            "a\\u000ab",
            "a\\b",
            "a\\\\b",
            "\033[2J",
            "grüße",
            "" + (char) 0x202e,
            "" + (char) 0xd800,
            "" + (char) 0xfffd,
            LocalDate.of(2026, 1, 2),
            List.of(1L, "a,b"),
            new LineId(7, "it's\t"));
    KeystampCache<Object, Object> cache = cache("odd");
    keys.forEach(key -> cache.put(key, "v"));
    List<String> printed = keystamp("keys", "odd").exits(0).out().lines().toList();
    assertThat(printed).hasSameSizeAs(keys).doesNotHaveDuplicates();
    assertThat(keystamp("keys", "odd", "--json").exits(0).column("key")).hasSameElementsAs(printed);

    for (String one : printed) {
      keys.forEach(key -> cache.putIfAbsent(key, "v"));
      assertThat(keystamp("evict", "odd", "--json", "--", one).exits(0).column("key"))
          .containsExactly(one);
      assertThat(keys.stream().filter(key -> !cache.containsKey(key))).as(one).hasSize(1);
    }
  }

  @Test
  void plainTextMeansTheOneKeyThatItFits() {
    KeystampCache<Object, Object> cache = cache("plain");
    List.of(1L, 2, "3", ID, "007", 7L, "#tag", "C:\\\\dir").forEach(key -> cache.put(key, "v"));

    keystamp("evict", "plain", "1", "2", "3", ID.toString(), "007", "#tag", "C:\\\\dir").exits(0);

    assertThat(keystamp("keys", "plain").exits(0).out()).isEqualTo("7L\n");
  }

  @Test
  void anAmbiguousKeyEvictsNothingUntilItsTypeIsGiven() {
    KeystampCache<Object, Object> cache = cache("mixed");
    List.of(42L, 42, "42").forEach(key -> cache.put(key, "v"));

    assertThat(keystamp("evict", "mixed", "42").exits(2).err()).contains("42L, 42i, '42'");
    keystamp("show", "mixed", "42").exits(2);
    keystamp("evict", "mixed", "--type", "int", "x").exits(2);
    assertThat(cache).hasSize(3);

    keystamp("evict", "mixed", "--type", "string", "42").exits(0);
    assertThat(keystamp("keys", "mixed").exits(0).out().lines()).containsOnly("42L", "42i");
  }

  @Test
  void indexKeysAreReadTheSameWay() {
    Index<Object, Object> byValue = Index.nonUnique("value", value -> value);
    KeystampCache<Object, Object> cache =
        manager.createCache("c", new KeystampConfiguration<>().addIndex(byValue));
    List.of(5L, "5", 6, new LineId(1, "a")).forEach(value -> cache.put(value, value));

    keystamp("evict", "c", "-i", "value", "5").exits(2);
    String composite = keystamp("keys", "c", "-c", "LineId").exits(0).out().strip();
    keystamp("evict", "c", "-i", "value", "5L", "6", composite).exits(0);

    assertThat(keystamp("keys", "c").exits(0).out()).isEqualTo("'5'\n");
  }

  @Test
  void mistakesAreReportedAndRemoveNothing() {
    KeystampCache<Long, User> users = users();
    long keys = redis.get().call(client -> client.dbSize());

    assertThat(keystamp("evict", "users", "9").exits(1).out()).isEqualTo("no entry for 9\n");
    assertThat(keystamp("evict", "user", "1").exits(1).err()).contains("no cache 'user'");
    assertThat(keystamp("evict", "users", "-i", "taem", "core").exits(2).err())
        .contains("[email, team]");
    keystamp("evict", "users").exits(2);
    keystamp("clear", "users").exits(1);
    Run.withInput(redis.url(), "y\n", "clear", "users").exits(1);

    assertThat(users).hasSize(3);
    assertThat(redis.get().<Long>call(client -> client.dbSize())).isEqualTo(keys);
  }

  @Test
  void voidsLoadsInFlight() {
    KeystampCache<Long, User> users = users();
    User row = new User("new@example.org", "sales", null);
    for (String command : List.of("evict users 7", "evict users -i team sales", "clear users -y")) {
      users.getOrLoad(
          7L,
          id -> {
            assertThat(keystamp("show", "users", "7").exits(0).out())
                .containsPattern("lease +load, ");
            keystamp(command.split(" ")).exits(command.contains("team") ? 1 : 0);
            return row;
          });

      assertThat(users.get(7L)).as(command).isNull();
    }
  }

  @Test
  void reachesNearCachesAndListeners() {
    KeystampCache<Long, User> users = users("near.max-entries", "10");
    List<Long> removed = new CopyOnWriteArrayList<>();
    CacheEntryRemovedListener<Long, User> listener =
        events -> events.forEach(event -> removed.add(event.getKey()));
    users.registerCacheEntryListener(
        new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));
    Await.until("near hits", () -> servedFromMemory(users, 1) && servedFromMemory(users, 3));
    // Only the near cache has this one now.
    redis.get().call(client -> client.del(client.keys("*}:1").iterator().next()));

    keystamp("evict", "users", "1", "2").exits(1);
    assertThat(users.get(1L)).isNull();
    keystamp("evict", "users", "-i", "email", "EVE@example.org").exits(0);
    assertThat(users.get(3L)).isNull();

    Await.until("the events", () -> removed.equals(List.of(2L, 3L)));
  }

  /** Only a near cache hands out the same immutable object twice. */
  private static boolean servedFromMemory(KeystampCache<Long, User> users, long key) {
    return users.get(key) == users.get(key);
  }

  @Test
  void aFeedIsAppliedAsItArrives() throws IOException {
    KeystampCache<Long, User> users = users();
    PipedOutputStream feed = new PipedOutputStream();
    Run evict = new Run(redis.url(), new PipedInputStream(feed), "evict", "users", "--stdin");

    feed.write(((char) 0xfeff + "1\r\n\n9\n2").getBytes(UTF_8));
    feed.flush();
    Await.until("the output", () -> evict.out().contains("no entry for 9"));
    assertThat(users.get(1L)).isNull();
    assertThat(users.get(2L)).isEqualTo(BOB);
    feed.close();

    assertThat(evict.exits(0).out().lines())
        .containsExactly("evicted 1L", "no entry for 9", "evicted 2L");
  }

  @Test
  void aFeedGoesOnAfterBadLines() {
    KeystampCache<Long, User> users = users();
    String input = "1\nid\n" + "9".repeat(3_000_000) + "\n3\n";

    Run evict = Run.withInput(redis.url(), input, "evict", "users", "--stdin", "-t", "long");

    assertThat(evict.exits(2).err()).contains("'id' does not suit", "line 3 is too long");
    assertThat(users).extracting(entry -> entry.getKey()).containsExactly(2L);
  }
}
