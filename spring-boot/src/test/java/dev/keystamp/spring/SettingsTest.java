package dev.keystamp.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.spring.internal.EnvironmentSettings;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Reads settings and connects to nothing. */
class SettingsTest {
  private ClassLoader loader = getClass().getClassLoader();

  private Settings read(String yaml, PropertySource<?>... stronger) throws IOException {
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    for (PropertySource<?> source : stronger) {
      environment.getPropertySources().addLast(source);
    }
    new YamlPropertySourceLoader()
        .load("application.yml", new ByteArrayResource(yaml.getBytes(UTF_8)))
        .forEach(environment.getPropertySources()::addLast);
    ConfigurationPropertySources.attach(environment);
    return EnvironmentSettings.read(environment, loader);
  }

  private static PropertySource<?> variables(Map<String, Object> variables) {
    return new SystemEnvironmentPropertySource("systemEnvironment", variables);
  }

  private static CacheSettings cache(Settings settings, String name) {
    return settings.cache(name, Map.of());
  }

  @Test
  void namesKeepTheirDotsAndCapitalsAndSettingsAreRelaxed() throws IOException {
    Settings settings =
        read(
            """
            base: 7
            keystamp:
              createOnDemand: true
              tls:
              defaults:
                ttl: ${base}m
                near:
                  maxEntries: 5
                allowed_classes: [com.acme.*, com.shop.Order]
              cache:
                usersByEmail:
                  ttl: 1m
                com.acme.User:
                  load.absentTtl: 2s
                "[eu:Orders]":
                  TTL: 3m
                catalog.*:
                  ttl: 4m
                "[Stock.*]":
                  ttl: 5m
                empty:
            """);
    assertThat(settings.createsOnDemand()).isTrue();
    assertThat(cache(settings, "usersByEmail").ttl()).hasMinutes(1);
    assertThat(cache(settings, "usersbyemail").ttl()).hasMinutes(7);
    assertThat(cache(settings, "com.acme.User").absentTtl()).hasSeconds(2);
    assertThat(cache(settings, "eu:Orders").ttl()).hasMinutes(3);
    assertThat(cache(settings, "catalog.books").ttl()).hasMinutes(4);
    assertThat(cache(settings, "Stock.books").ttl()).hasMinutes(5);
    assertThat(cache(settings, "any").nearMaxEntries()).isEqualTo(5);
    assertThat(cache(settings, "any").allowedClasses())
        .containsExactly("com.acme.*", "com.shop.Order");
  }

  @Test
  void springsOrderOfSourcesDecides(@TempDir Path classes) throws IOException {
    Files.writeString(
        classes.resolve("keystamp.properties"), "keystamp.prefix=file\nkeystamp.timeout=7s\n");
    try (URLClassLoader withFile =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, loader)) {
      loader = withFile;
      Settings settings =
          read(
              """
              keystamp:
                url: ${NOT_SET}
                prefix: yaml
                defaults.near.max-entries: 1
                cache.com.acme.User.ttl: 1m
              """,
              new MapPropertySource(
                  "commandLine", Map.of("keystamp.url", "redis://line.invalid:1")),
              variables(
                  Map.of(
                      "KEYSTAMP_URL", "redis://variable.invalid:1",
                      "KEYSTAMP_PORT", "tcp://service.invalid:1",
                      "KEYSTAMP_DEFAULTS_NEAR_MAXENTRIES", "2",
                      "KEYSTAMP_CACHE_COM_ACME_USER_TTL", "2m")));
      assertThat(settings.connection().addresses()).hasToString("[line.invalid:1]");
      assertThat(settings.prefix()).isEqualTo("yaml");
      assertThat(settings.connection().timeout()).hasSeconds(7);
      assertThat(cache(settings, "com.acme.User").ttl()).hasMinutes(2);
      assertThat(cache(settings, "com.acme.User").nearMaxEntries()).isEqualTo(2);
    }
  }

  @Test
  void mistakesAreNamedWithTheirSourceAndWithoutSecrets() {
    assertThatThrownBy(() -> read("keystamp.defaults.tll: 1m"))
        .hasMessageContainingAll(
            "keystamp.defaults.tll", "application.yml", "keystamp.defaults.ttl");
    assertThatThrownBy(() -> read("keystamp.cache.users.ttl: 600"))
        .hasMessageContaining("Add a unit");
    assertThatThrownBy(() -> read("keystamp.waitReplicas: 1\nkeystamp.wait-replicas: 2"))
        .hasMessageContaining("two ways");
    assertThatThrownBy(() -> read("keystamp.url: redis://:hunter2@${NOT_SET}"))
        .hasMessageContaining("keystamp.url")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
    assertThatThrownBy(() -> read("spring.data.redis.url: redis://:hunter2 @a.invalid"))
        .hasMessageContaining("spring.data.redis.url")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void theConnectionFallsBackOnSpringDataRedis() throws IOException {
    ConnectionSettings single =
        read(
                """
                spring.data.redis: {host: a.invalid, port: 7001, database: 3, username: app, ssl.enabled: true}
                """,
                variables(Map.of("SPRING_DATA_REDIS_PASSWORD", "p@ss/?%")))
            .connection();
    assertThat(single.addresses()).hasToString("[a.invalid:7001]");
    assertThat(single.database()).isEqualTo(3);
    assertThat(single.login().get()).isEqualTo(new Login("app", "p@ss/?%"));
    assertThat(single.tls()).isNotNull();

    ConnectionSettings url =
        read("spring.data.redis: {url: 'redis://p%40ss@b_1.invalid:7002/4', password: unused}")
            .connection();
    assertThat(url.addresses()).hasToString("[b_1.invalid:7002]");
    assertThat(url.database()).isEqualTo(4);
    assertThat(url.login().get()).isEqualTo(new Login(null, "p@ss"));
    assertThat(url.tls()).isNull();

    ConnectionSettings sentinels =
        read("""
                spring.data.redis:
                  password: data
                  sentinel: {master: main, nodes: 'c.invalid:1,d.invalid:2', password: watch}
                """)
            .connection();
    assertThat(sentinels.addresses()).hasToString("[c.invalid:1, d.invalid:2]");
    assertThat(sentinels.sentinelMaster()).isEqualTo("main");
    assertThat(sentinels.login().get().password()).isEqualTo("data");
    assertThat(sentinels.sentinelLogin().get().password()).isEqualTo("watch");

    assertThat(
            read("spring.data.redis.cluster.nodes: ['e.invalid:1', 'f.invalid:2']")
                .connection()
                .addresses())
        .hasToString("[e.invalid:1, f.invalid:2]");
  }

  @Test
  void anotherServerNeverGetsSpringDataRedisPassword() throws IOException {
    ConnectionSettings connection =
        read("""
                keystamp.url: redis://own.invalid:1
                spring.data.redis: {host: a.invalid, database: 3, password: secret, ssl.enabled: true}
                """)
            .connection();
    assertThat(connection.login().get().password()).isNull();
    assertThat(connection.database()).isZero();
    assertThat(connection.tls()).isNull();
  }

  @Test
  void aBundleOfPemFilesIsTakenAndAnyOtherRefused(@TempDir Path directory) throws IOException {
    Path authority = Files.createFile(directory.resolve("ca.pem"));
    String redis = "spring.data.redis: {host: a.invalid, ssl.bundle: myRedis}\n";
    assertThat(
            read(redis + "spring.ssl.bundle.pem.myRedis.truststore.certificate: " + authority)
                .connection()
                .tls()
                .caFile())
        .isEqualTo(authority);
    assertThatThrownBy(() -> read(redis)).hasMessageContaining("keystamp.tls.ca-file");
  }

  @Test
  void redisCacheManagersTimeToLiveIsTheWeakestDefault() throws IOException {
    String theirs = "spring.cache.redis.time-to-live: 60000\n";
    assertThat(cache(read(theirs), "any").ttl()).isEqualTo(Duration.ofMinutes(1));
    assertThat(cache(read(theirs + "keystamp.defaults.tti: 5m"), "any").ttl()).isNull();
  }
}
