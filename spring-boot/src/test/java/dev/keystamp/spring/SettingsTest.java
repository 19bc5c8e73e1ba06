package dev.keystamp.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.spring.internal.boot.ApplicationCaches;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Gives settings in the ways that Boot allows, and looks at their effect in Redis. */
class SettingsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private ClassLoader loader = getClass().getClassLoader();

  private KeystampCacheManager manager(String yaml, PropertySource<?>... stronger)
      throws IOException {
    redis.get().flushAll();
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    environment
        .getPropertySources()
        .addLast(new MapPropertySource("commandLine", Map.of("keystamp.url", redis.url())));
    Stream.of(stronger).forEach(environment.getPropertySources()::addLast);
    new YamlPropertySourceLoader()
        .load("application.yml", new ByteArrayResource(yaml.getBytes(UTF_8)))
        .forEach(environment.getPropertySources()::addLast);
    ConfigurationPropertySources.attach(environment);
    try (GenericApplicationContext context = new GenericApplicationContext()) {
      context.setEnvironment(environment);
      context.setClassLoader(loader);
      context.refresh();
      return new ApplicationCaches(context).manager();
    }
  }

  private static long minutes(KeystampCacheManager manager, String cache) {
    String key = "key-" + UUID.randomUUID();
    manager.getCache(cache).put(key, "row");
    return (Apps.ttl(redis.get(), "", key) + 59) / 60;
  }

  @Test
  void namesKeepTheirDotsAndCapitalsAndSettingsAreRelaxed() throws IOException {
    try (KeystampCacheManager manager =
        manager(
            """
            base: 7
            keystamp:
              createOnDemand: true
              tls:
              defaults:
                ttl: ${base}m
                allowed_classes: [com.acme.*, dev.keystamp.spring.Shop$Size]
              cache:
                usersByEmail:
                  ttl: 1m
                com.acme.User:
                  ttl: 2m
                  load.absentTtl: 2s
                "[eu:Orders]":
                  TTL: 3m
                catalog.*:
                  ttl: 4m
                "[Stock.*]":
                  ttl: 5m
                empty:
            """)) {
      assertThat(
              List.of(
                  "usersByEmail",
                  "com.acme.User",
                  "eu:Orders",
                  "catalog.books",
                  "Stock.books",
                  "usersbyemail"))
          .extracting(cache -> minutes(manager, cache))
          .containsExactly(1L, 2L, 3L, 4L, 5L, 7L);
      manager.getCache("any").put(1L, Shop.Size.LARGE);
      assertThatThrownBy(() -> manager.getCache("any").put(1L, Bank.Outer.CACHE))
          .hasMessageContaining("allowed-classes");
    }
  }

  @Test
  void springsOrderOfSourcesDecides(@TempDir Path classes) throws IOException {
    Files.writeString(
        classes.resolve("keystamp.properties"),
        "keystamp.prefix=file\nkeystamp.create-on-demand=true\n");
    try (URLClassLoader withFile =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, loader)) {
      loader = withFile;
      try (KeystampCacheManager manager =
          manager(
              """
              keystamp:
                url: ${NOT_SET}
                prefix: yaml
                defaults.load.absent-ttl: ${NOT_SET}
                cache.com.acme.User.ttl: 1m
              """,
              new SystemEnvironmentPropertySource(
                  "systemEnvironment",
                  Map.of(
                      "KEYSTAMP_URL", "${NOT_SET}",
                      "KEYSTAMP_PORT", "tcp://" + redis.get().address(),
                      "KEYSTAMP_CACHE_SERVICE_HOST", redis.get().host(),
                      "KEYSTAMP_CACHE_SERVICE_PORT", "6379",
                      "KEYSTAMP_CACHE_PORT", "tcp://" + redis.get().address(),
                      "KEYSTAMP_DEFAULTS_LOAD_ABSENTTTL", "2s",
                      "KEYSTAMP_CACHE_COM_ACME_USER_TTL", "2m")))) {
        assertThat(minutes(manager, "com.acme.User")).isEqualTo(2);
        Set<String> keys = redis.get().call(client -> client.keys("*"));
        assertThat(keys).allMatch(key -> key.startsWith("yaml:"));
      }
    }
  }

  @Test
  void mistakesAreNamedWithTheirSourceAndWithoutSecrets() {
    assertThatThrownBy(() -> manager("keystamp.defaults.tll: 1m"))
        .hasMessageContainingAll(
            "keystamp.defaults.tll", "application.yml", "keystamp.defaults.ttl");
    assertThatThrownBy(() -> manager("keystamp.cache.users.ttl: 600"))
        .hasMessageContaining("Add a unit");
    assertThatThrownBy(() -> manager("keystamp.waitReplicas: 1\nkeystamp.wait-replicas: 2"))
        .hasMessageContaining("two ways");
    assertThatThrownBy(() -> manager("keystamp.password: hunter2${NOT_SET}"))
        .hasMessageContaining("keystamp.password")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}
