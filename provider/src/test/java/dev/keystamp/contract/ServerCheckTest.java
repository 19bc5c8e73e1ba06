package dev.keystamp.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisSetupException;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.Restriction;
import dev.keystamp.testkit.ServiceProfile;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server that lacks what a promise needs gives one error, and never a miss. */
class ServerCheckTest {
  private static KeystampCache<Long, String> open(Clients clients, String... settings) {
    return clients.open(new KeystampConfiguration<>(), settings);
  }

  @ParameterizedTest
  @CsvSource({
    "NO_SCRIPTS, database=0, Lua scripts",
    "NO_TIME_IN_SCRIPTS, database=0, TIME in scripts",
    "NO_PUBLISH_IN_SCRIPTS, database=0, PUBLISH in scripts",
    "DECLARED_KEYS_ONLY, database=0, keys in scripts",
    "NO_WAIT, wait-replicas=1, WAIT",
    "SELECT_IGNORED, database=2, database 2"
  })
  void everyCallNamesWhatIsMissing(Restriction restriction, String setting, String missing) {
    try (ImitatedService service = ImitatedService.over(RedisServer.start(), Set.of(restriction));
        Clients clients = new Clients(service.url())) {
      KeystampCache<Long, String> cache = open(clients, setting);
      String words = "lacks what Keystamp needs: " + missing;

      assertThatThrownBy(() -> cache.get(1L))
          .isInstanceOf(RedisSetupException.class)
          .hasMessageContaining(words);
      assertThatThrownBy(() -> cache.getOrLoad(1L, key -> "row")).hasMessageContaining(words);
      assertThatThrownBy(() -> cache.put(1L, "row")).hasMessageContaining(words);
    }
  }

  @Test
  void oneErrorNamesAllThatIsMissingAndAMendedServerIsUsed() {
    try (RedisServer server = RedisServer.start();
        Clients clients = new Clients(server.url())) {
      server.call(admin -> admin.aclSetUser("default", "-time", "-scan"));
      KeystampCache<Long, String> cache = open(clients);
      assertThatThrownBy(() -> cache.get(1L)).hasMessageContainingAll("TIME in scripts", "SCAN");

      server.call(admin -> admin.aclSetUser("default", "+time", "+scan"));
      Await.until("the next check", () -> catchThrowable(() -> cache.get(1L)) == null);

      cache.put(1L, "row");
      assertThat(cache.get(1L)).isEqualTo("row");
    }
  }

  @Test
  void aManagerChecksOnceAndLeavesNothing() {
    try (RedisServer server = RedisServer.start();
        Clients clients = new Clients(server.url())) {
      KeystampCacheManager manager = clients.manager("database=3");
      for (String name : Set.of("a", "b", "c")) {
        assertThat(manager.createCache(name, new KeystampConfiguration<>()).get(1L)).isNull();
      }

      try (var admin = server.client()) {
        assertThat(admin.info("commandstats")).contains("cmdstat_scan:calls=1,");
        admin.select(3);
        assertThat(admin.keys("*#check*")).isEmpty();
      }
    }
  }

  @Test
  void theStrictestProfileLacksNothing() {
    try (ImitatedService service =
            ImitatedService.over(RedisServer.start(), ServiceProfile.STRICTEST.restrictions());
        Clients clients = new Clients(service.url())) {
      assertThat(open(clients).getOrLoad(1L, key -> "row")).isEqualTo("row");
      assertThat(open(clients).get(1L)).isEqualTo("row");
    }
  }
}
