package dev.keystamp.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static redis.clients.jedis.Protocol.Command.ACL;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.SlotMove;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryExpiredListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.SafeEncoder;

/** The manual's ACL is enough for every feature, and Keystamp uses each command in it. */
class LeastAclTest {
  private static final Path SCRIPTS =
      Path.of("../provider/src/main/resources/dev/keystamp/internal/store");
  private static final Pattern CALLED = Pattern.compile("\\(\\s*'([A-Z]+)'\\s*[,)]");
  private static final Pattern COUNTED = Pattern.compile("cmdstat_([a-z]+)[^:]*:calls=[1-9]");

  @TempDir Path directory;

  @Test
  void onAServer() throws IOException {
    try (RedisServer redis = RedisServer.start(LeastAcl.options(directory))) {
      useEverything(redis, "database=1", "wait-replicas=1");

      List<String> unused = new ArrayList<>(allowedCommands());
      unused.removeAll(commandsRun(redis));
      unused.removeAll(commandsInScripts());
      assertThat(unused).isSubsetOf("cluster", "asking", "ping");
      assertNothingDenied(redis);
    }
  }

  /** Covers the paths that only Hibernate or a fault takes. */
  @Test
  void allowsEveryCommandThatAScriptNames() throws IOException {
    assertThat(commandsInScripts()).contains("time").isSubsetOf(allowedCommands());
  }

  @Test
  void onACluster() {
    try (RedisCluster redis = RedisCluster.start(3, 0, LeastAcl.options(directory))) {
      useEverything(redis);
      followASlotThatMoves(redis);

      assertThat(commandsRun(redis)).contains("cluster", "asking");
      assertNothingDenied(redis);
    }
  }

  private static void useEverything(RedisDeployment redis, String... settings) {
    String url = LeastAcl.login(redis.url());
    try (KeystampCacheManager one = Managers.open(url, settings);
        KeystampCacheManager other = Managers.open(url, settings)) {
      Set<Integer> expired = ConcurrentHashMap.newKeySet();
      CacheEntryExpiredListener<Integer, Row> listener =
          events -> events.forEach(event -> expired.add(event.getKey()));
      KeystampCache<Integer, Row> cache = one.createCache("users", Managers.indexed());
      KeystampCache<Integer, Row> near =
          other.createCache(
              "users",
              Managers.indexed()
                  .setNearMaxEntries(100)
                  .addCacheEntryListenerConfiguration(
                      new MutableCacheEntryListenerConfiguration<>(
                          () -> listener, null, true, false)));

      cache.putAll(Map.of(1, row(1), 2, row(2)));
      assertThat(near.getAll(Set.of(1, 2))).hasSize(2);
      cache.put(1, Row.settled(1, 2));
      assertThat(near.getBy(Row.BY_EMAIL, "1")).isEqualTo(Row.settled(1, 2));
      assertThat(cache.getAllBy(Row.BY_TEAM, 2)).containsOnlyKeys(2);
      assertThat(cache.replaceIfVersion(2, cache.getVersioned(2).version(), row(2))).isTrue();
      assertThat(cache.<Row>invoke(2, (entry, arguments) -> entry.getValue())).isEqualTo(row(2));
      assertThat(cache.getOrLoad(3, LeastAclTest::row)).isEqualTo(row(3));
      cache.getOrLoadBy(
          Row.BY_EMAIL,
          "4",
          email -> {
            cache.invalidate(3);
            return row(4);
          },
          Row::key);
      assertThat(cache).extracting(entry -> entry.getKey()).containsExactlyInAnyOrder(1, 2, 4);
      assertThat(cache.removeAllBy(Row.BY_TEAM, 2)).isEqualTo(1);
      Await.until(
          "an expiry",
          () -> {
            if (!cache.containsKey(7)) {
              cache.put(7, row(7), Duration.ofMillis(50));
            }
            return expired.contains(7);
          });
      cache.removeAll();
      cache.put(1, row(1));
      cache.clear();
      assertThat(near.get(1)).isNull();

      KeystampCache<Integer, Row> sliding =
          other.createCache("sessions", Managers.indexed().set("tti", "1h").setNearMaxEntries(9));
      sliding.put(1, row(1));
      assertThat(sliding.get(1)).isEqualTo(row(1));
      near.close();
      one.destroyCache("users");
    }
  }

  private static void followASlotThatMoves(RedisCluster redis) {
    try (KeystampCacheManager manager = Managers.open(LeastAcl.login(redis.url()))) {
      KeystampCache<Integer, Row> cache =
          manager.createCache("moving", new KeystampConfiguration<>());
      cache.put(1, row(1));
      int slot =
          redis.masters().stream()
              .flatMap(master -> master.call(admin -> admin.keys("keystamp:moving:*")).stream())
              .mapToInt(RedisCluster::slotOf)
              .findAny()
              .orElseThrow();
      RedisServer source = redis.masterOf(slot);
      SlotMove move =
          redis.beginMove(
              slot, redis.masters().stream().filter(node -> node != source).findAny().get());
      move.moveKeys(100);
      redis.masters().forEach(master -> master.call(Jedis::configResetStat));
      assertThat(cache.get(1)).isEqualTo(row(1));
      Await.until("a poll of the slots", () -> commandsRun(redis).contains("cluster"));
    }
  }

  private static Row row(int key) {
    return Row.settled(key, 1);
  }

  private static List<String> allowedCommands() {
    return LeastAcl.rulesOf(LeastAcl.USER).stream()
        .filter(rule -> rule.startsWith("+"))
        .map(rule -> rule.substring(1).split("\\|")[0])
        .toList();
  }

  private static List<String> commandsInScripts() throws IOException {
    List<String> commands = new ArrayList<>();
    try (Stream<Path> scripts = Files.walk(SCRIPTS)) {
      for (Path script : scripts.filter(Files::isRegularFile).toList()) {
        CALLED
            .matcher(Files.readString(script))
            .results()
            .forEach(found -> commands.add(found.group(1).toLowerCase(Locale.ROOT)));
      }
    }
    return commands;
  }

  /** Redis counts the commands of scripts too. */
  private static List<String> commandsRun(RedisDeployment redis) {
    return redis.masters().stream()
        .flatMap(master -> COUNTED.matcher(master.call(c -> c.info("commandstats"))).results())
        .map(found -> found.group(1))
        .toList();
  }

  /** A refusal in the background reaches no caller, but Redis logs it. */
  private static void assertNothingDenied(RedisDeployment redis) {
    Stream<Object> denials =
        redis.masters().stream()
            .flatMap(master -> ((List<?>) master.call(c -> c.sendCommand(ACL, "LOG"))).stream())
            .map(SafeEncoder::encodeObject);
    assertThat(denials).isEmpty();
  }
}
