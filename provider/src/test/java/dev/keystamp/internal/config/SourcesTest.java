package dev.keystamp.internal.config;

import static dev.keystamp.internal.config.Given.properties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourcesTest {
  @Test
  void eachSourceBeatsThoseBeforeIt(@TempDir Path dir) throws IOException {
    Given given = properties();
    assertThat(given.load().prefix()).isEqualTo("keystamp");
    given.resource(
        "keystamp.properties",
        Files.writeString(dir.resolve("a"), "keystamp.prefix=a").toUri().toURL());
    assertThat(given.load().prefix()).isEqualTo("a");
    assertThat(given.environment("KEYSTAMP_PREFIX=b").load().prefix()).isEqualTo("b");
    assertThat(given.system("keystamp.prefix=c").load().prefix()).isEqualTo("c");
    given.uri(Files.writeString(dir.resolve("d"), "keystamp.prefix=d").toUri());
    assertThat(given.load().prefix()).isEqualTo("d");
    given.properties.put("keystamp.prefix", "e");
    assertThat(given.load().prefix()).isEqualTo("e");
  }

  @Test
  void propertiesMayHoldObjectsAndDefaults() {
    Properties properties = new Properties(properties("keystamp.create-on-demand=true").properties);
    properties.put("keystamp.timeout", Duration.ofSeconds(7));
    properties.put(1, 2);
    Settings settings =
        Settings.load(
            Settings.DEFAULT_URI, new ClassLoader(null) {}, properties, Map.of(), Map.of());
    assertThat(settings.createsOnDemand()).isTrue();
    assertThat(settings.connection().timeout()).hasSeconds(7);
  }

  @Test
  void whatIsMeantForOthersIsIgnored() {
    Settings settings =
        properties("ttl=x", "hibernate.url=x")
            .system("url=x", "keystamped=x")
            .environment(
                "KEYSTAMP_PORT=tcp://10.0.0.1:80",
                "KEYSTAMP_SERVICE_HOST=x",
                "KEYSTAMP_PORT_80_TCP_ADDR=x",
                "KEYSTAMP_CACHE_PORT=tcp://10.0.0.2:8080",
                "KEYSTAMP_CACHE_PORT_8080_TCP=tcp://10.0.0.2:8080",
                "KEYSTAMP_CACHE_SERVICE_HOST=10.0.0.2",
                "KEYSTAMP_CACHE_SERVICE_PORT=8080",
                "KEYSTAMP_CACHE_SERVICE_PORT_MANAGEMENT=8081",
                "KEYSTAMP_DEFAULTS_PORT=udp://10.0.0.3:53",
                "KEYSTAMP_HOME=x",
                "KEYSTAMP_DEFAULTS_NEAR_MAXENTRIES=3")
            .load();
    assertThat(settings.connection().addresses()).hasToString("[localhost:6379]");
    assertThat(settings.cache("a", Map.of()).nearMaxEntries()).isEqualTo(3);
  }

  @Test
  void aTypedPartOfAnAddressIsRefusedUnlessThereIsAUrl() {
    for (String typed : new String[] {"KEYSTAMP_PORT=6380", "KEYSTAMP_REDIS_HOST=a.invalid"}) {
      assertThat(properties().environment(typed, "KEYSTAMP_SERVICE_HOST=x").error())
          .contains(typed.substring(0, typed.indexOf('=')), "KEYSTAMP_URL=redis://");
      assertThat(
              properties("keystamp.url=redis://b.invalid:1")
                  .environment(typed)
                  .connection()
                  .addresses())
          .hasToString("[b.invalid:1]");
    }
  }

  @Test
  void quotesThatAnEnvFileLeavesAreDroppedUnlessTheyCouldBelong() {
    Settings settings =
        properties()
            .environment(
                "KEYSTAMP_URL=\"redis://a.invalid:1\"",
                "KEYSTAMP_TIMEOUT='7s'",
                "KEYSTAMP_PASSWORD='secret'")
            .load();
    assertThat(settings.connection().addresses()).hasToString("[a.invalid:1]");
    assertThat(settings.connection().timeout()).hasSeconds(7);
    assertThat(settings.connection().login().get().password()).isEqualTo("'secret'");
    assertThat(properties().environment("KEYSTAMP_URL=\"redis://a.invalid:1").error())
        .contains("KEYSTAMP_URL", "quote");
  }

  @Test
  void unknownKeysGetTheNearestValidOne() {
    Map.of(
            "keystamp.uri", "keystamp.url.",
            "keystamp.redis.url", "keystamp.url.",
            "keystamp.ttl", "keystamp.defaults.ttl.",
            "keystamp.default.near.max-entries", "keystamp.defaults.near.max-entries.",
            "keystamp.defaults.max-entries", "keystamp.defaults.near.max-entries.",
            "keystamp.caches.a.ttl", "keystamp.cache.a.ttl.",
            "keystamp.cache.a.b.tttl", "keystamp.cache.a.b.ttl.",
            "keystamp.cache.a.near.maxEntries", "keystamp.cache.a.near.max-entries.",
            "keystamp.cache.users.max-entries", "keystamp.cache.users.near.max-entries.")
        .forEach(
            (key, nearest) ->
                assertThat(properties(key + "=1").error())
                    .contains(key, "manager's properties", "one is " + nearest));
    for (String name : new String[] {"host", "port", "redis.host", "cluster.nodes", "ssl"}) {
      assertThat(properties("keystamp." + name + "=1").error()).contains("one is keystamp.url.");
    }
    assertThat(properties("keystamp.cache.ttl=1m").error()).contains("names no cache");
    assertThat(properties("keystamp.cache.*.a.ttl=1m").error()).contains("* may only end it");
    assertThat(properties("keystamp.defaults.timeout=1m").error())
        .contains("whole manager, keystamp.timeout");
    assertThat(properties("keystamp.cache.users.timeout=1m").error())
        .contains("whole manager, keystamp.timeout");
    assertThat(properties().environment("KEYSTAMP_URI=x").error()).contains("is KEYSTAMP_URL");
    assertThat(properties().environment("KEYSTAMP_DEFAULTS_STATS=x").error())
        .contains("is KEYSTAMP_DEFAULTS_STATISTICS");
    assertThatThrownBy(() -> Settings.checkCacheSetting("fresh", "1m"))
        .hasMessageContaining("is fresh-for");
  }

  @Test
  void noErrorShowsAPasswordOrAControlCharacter() {
    for (String pair :
        List.of(
            "keystamp.pasword=hunter2",
            "keystamp.password:hunter2",
            "keystamp.passwordhunter2",
            "keystamp.url:redis://:hunter2@h",
            "keystamp.defaults.password=hunter2",
            "keystamp.timeout=redis://:hunter2@h",
            "keystamp.timeout=2s keystamp.password=hunter2")) {
      assertThat(properties(pair).error()).doesNotContain("hunter2");
    }
    assertThat(properties().environment("KEYSTAMP_PASWORD=hunter2").error())
        .contains("is KEYSTAMP_PASSWORD.")
        .doesNotContain("hunter2");
    assertThat(properties("keystamp.timeout=\033[2J").error()).contains("<U+001B>[2J");
  }

  @Test
  void shownUrisHoldNoSecrets() {
    String[][] cases = {
      {"redis://u:hunter2@h:1/2", "redis://h:1/2"},
      {"rediss://:hun/t@e#r2@a_b:1", "rediss://a_b:1"},
      {"redis-sentinel://:hunter2@a:1,b:2/m", "redis-sentinel://a:1,b:2/m"},
      {"redis://h?password=hunter2", "redis://h"},
      {"redis://h?password=hun@ter2", "redis:hidden"},
      {"redis://u:hunter2", "redis:hidden"},
      {"redis:u:hunter2@h", "redis:hidden"},
      {"reids://u:hunter2@h", "reids://h"},
      {"reids://u:hunter2", "reids:hidden"},
      {"file:/a@b/c%20d.properties?hunter2", "file:/a@b/c%20d.properties"},
      {"jar:nested:/a@b.jar/!BOOT-INF/classes/!/c", "jar:nested:/a@b.jar/!BOOT-INF/classes/!/c"},
      {"keystamp:default", "keystamp:default"}
    };
    for (String[] pair : cases) {
      assertThat(Settings.withoutSecrets(URI.create(pair[0]))).hasToString(pair[1]);
    }
  }

  @Test
  void aUriMayBeOnlyAName() {
    for (String name : List.of("keystamp:orders", "orders", "urn:a:b")) {
      assertThat(properties().uri(name).connection().addresses()).hasToString("[localhost:6379]");
    }
    for (String mistake :
        List.of(
            "localhost:6379",
            "cache.properties",
            "reids://:hunter2@h",
            "u:hunter2@h:1",
            "reids://u:hunter2",
            "h:6379,password=hunter2")) {
      assertThat(properties().uri(mistake).error())
          .contains("Cannot use")
          .doesNotContain("hunter2");
    }
  }
}
