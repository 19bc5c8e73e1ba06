package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.hibernate.KeystampRegionFactory;
import dev.keystamp.micrometer.KeystampMetrics;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.cache.CacheManager;
import org.springframework.cache.jcache.JCacheCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/**
 * Boot's own {@code spring.cache.type=jcache}: here with a settings file, and in a second JVM with
 * no file, no type and none of Keystamp's jars but the provider.
 */
class StockAdapterTest implements AnnotationsContract {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final String TYPE = "spring.cache.type=jcache";
  private static final String PROVIDER =
      "spring.cache.jcache.provider=" + KeystampCachingProvider.class.getName();
  private static final String NAMES = "spring.cache.cache-names=items,copies,buckets,Counted.Items";

  private static ChildJvm peer;
  private static ConfigurableApplicationContext here;
  private static AnnotationConfigApplicationContext there;

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    peer =
        ChildJvm.start(
            List.of(
                "-cp",
                providerOnly(),
                "-D" + Apps.PATIENT,
                "-Dkeystamp.url=" + redis.url(),
                "-Dlogging.level.dev.keystamp=info",
                "-Dkeystamp.defaults.statistics=true"),
            Peer.class,
            Apps.NO_DATABASE,
            NAMES);
    Path file =
        Files.writeString(
            Files.createDirectory(directory.resolve("my app")).resolve("cache.properties"),
            """
            keystamp.url=%s
            keystamp.timeout=30s
            keystamp.defaults.statistics=true
            keystamp.cache.items.ttl=10m
            """
                .formatted(redis.url()));
    here =
        Apps.boot(
            Peer.class,
            Apps.NO_DATABASE,
            TYPE,
            PROVIDER,
            NAMES,
            "spring.cache.jcache.config=" + file.toUri());

    javax.cache.CacheManager second =
        new KeystampCachingProvider()
            .getCacheManager(URI.create(redis.url()), null, Apps.patient());
    List.of("items", "copies")
        .forEach(name -> second.createCache(name, new MutableConfiguration<>()));
    there = new AnnotationConfigApplicationContext();
    there.registerBean(javax.cache.CacheManager.class, () -> second);
    there.registerBean(JCacheCacheManager.class, () -> new JCacheCacheManager(second));
    there.register(Apps.Caching.class, Shop.class);
    there.refresh();
  }

  private static String providerOnly() {
    List<String> all = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
    List<String> modules =
        Arrays.stream(
                new Class<?>[] {
                  KeystampSpringCacheManager.class,
                  KeystampMetrics.class,
                  KeystampRegionFactory.class
                })
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation().toString())
            .map(location -> Path.of(URI.create(location)).toString())
            .toList();
    assertThat(all).containsAll(modules);
    return all.stream()
        .filter(entry -> !modules.contains(entry) && !entry.contains("ehcache"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  @AfterAll
  static void stop() {
    peer.close();
    here.close();
    there.close();
  }

  @BeforeEach
  void empty() {
    redis.get().flushAll();
  }

  @Override
  public Shop shop() {
    return here.getBean(Shop.class);
  }

  @Override
  public Shop other() {
    return there.getBean(Shop.class);
  }

  @Test
  void cachesTakeTheirTtlByName() {
    assertThat(here.getBean(CacheManager.class)).isInstanceOf(JCacheCacheManager.class);
    shop().findInBoth("key", () -> "row");
    assertThat(Apps.ttl(redis.get(), "items", "key")).isBetween(500L, 600L);
    assertThat(Apps.ttl(redis.get(), "copies", "key")).isEqualTo(-1);
  }

  @Test
  void aMissingCacheComesWithItsRemedy() {
    assertThat(peer.ask("missing")).isEqualTo("null");
    assertThat(peer.errorOutput()).contains("keystamp.create-on-demand=true", "starter");
  }

  @Test
  void micrometerShowsTrueCounts() {
    var cache = here.getBean(CacheManager.class).getCache("Counted.Items");
    cache.get(1L);
    cache.put(1L, "row");
    cache.put(2L, "row");
    List.of(1L, 1L, 2L).forEach(cache::get);
    cache.evict(1L);
    assertThat(Peer.counts(here, "Counted.Items")).containsExactly(3L, 1L, 2L, 1L);
  }

  @Test
  void twoJvmsShareSpringsKeysAndEachCountsItsOwnCalls() {
    assertThat(peer.ask("manager")).isEqualTo("JCacheCacheManager");
    assertThat(peer.ask("origin")).isEqualTo(Long.toString(peer.pid()));
    assertThat(Peer.origin(shop())).isEqualTo(peer.pid());
    peer.ask("forget");
    assertThat(Peer.origin(shop())).isEqualTo(ProcessHandle.current().pid());
    assertThat(peer.ask("origin")).isEqualTo(Long.toString(ProcessHandle.current().pid()));
    // Each "origin" calls the method twice.
    assertThat(peer.ask("counts")).isEqualTo("[3, 1, 1, 1]");
  }

  @Test
  void bucket4jHoldsItsLimitAcrossTwoJvms() {
    peer.ask("consume"); // Loads the classes, so that both JVMs then run at once.
    Peer.consume(here);
    redis.get().flushAll();
    peer.send("consume");
    assertThat(Peer.consume(here) + Long.parseLong(peer.readLine())).isEqualTo(Peer.TOKENS);
  }
}
