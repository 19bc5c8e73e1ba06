package dev.keystamp.spring;

import static dev.keystamp.spring.Apps.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.SpringBootVersion;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

class StarterTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  record User(long id, String email) {}

  private static final Index<User, String> BY_EMAIL = Index.unique("email", User::email);

  static class Users {
    @Cacheable(cacheNames = "Shop.users", key = "#p0")
    public User find(long id, Supplier<User> row) {
      return row.get();
    }

    @Cacheable(cacheNames = "Shop.users", key = "#p0", sync = true)
    public User findOnce(long id, Supplier<User> row) {
      return row.get();
    }

    @CachePut(cacheNames = "Shop.users", key = "#p0")
    public User save(long id, User user) {
      return user;
    }

    @Cacheable(cacheNames = "eu:late", key = "#p0")
    public String late(long id) {
      return "row";
    }
  }

  @Import({Peer.class, Users.class})
  static class Application {
    @Bean
    CacheDeclaration users() {
      return new CacheDeclaration(
          "Shop.users",
          new KeystampConfiguration<Long, User>()
              .setTypes(Long.class, User.class)
              .addIndex(BY_EMAIL));
    }
  }

  @Import(Apps.Lean.class)
  static class OwnManager {
    @Bean
    CacheManager own() {
      return new ConcurrentMapCacheManager();
    }
  }

  private static ChildJvm peer;
  private static ConfigurableApplicationContext app;

  @BeforeAll
  static void start() {
    peer =
        ChildJvm.start(Peer.class, Apps.NO_DATABASE, Apps.PATIENT, "keystamp.url=" + redis.url());
    app =
        Apps.boot(
            Application.class,
            Apps.NO_DATABASE,
            Apps.PATIENT,
            "spring.config.name=starter",
            "spring.data.redis.host=" + redis.get().host(),
            "spring.data.redis.port=" + redis.get().port());
  }

  @AfterAll
  static void stop() {
    peer.close();
    app.close();
  }

  @BeforeEach
  void empty() {
    redis.get().flushAll();
  }

  /** By name, because the types are not the same in both lines of Boot. */
  private static Object evaluate(Object bean, String expression) {
    return new SpelExpressionParser()
        .parseExpression(expression)
        .getValue(new StandardEvaluationContext(bean));
  }

  private static Object health(ApplicationContext context) {
    return evaluate(context.getBean("keystampHealthIndicator"), "health().status.code");
  }

  @Test
  void runsOnTheIntendedBoot() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot"));
    assertThat(app.getBean(CacheManager.class)).isInstanceOf(KeystampSpringCacheManager.class);
    assertThat(app.getBean(CacheManager.class).getCacheNames()).contains("Shop.users", "listed");
  }

  /** Boot alone would take Caffeine here, as it finds two JCache providers. */
  @Test
  void besideEhcacheTheCacheIsStillKeystamp() {
    assertThat(javax.cache.Caching.getCachingProviders()).hasSize(2);
    assertThat(peer.ask("manager")).isEqualTo("KeystampSpringCacheManager");
  }

  @Test
  void cachesTakeTheirTtlFromTheYamlFile() {
    app.getBean(Users.class).find(71, () -> new User(71, "ada@example.org"));
    app.getBean(Users.class).save(72, new User(72, "bob@example.org"));
    assertThat(Apps.ttl(redis.get(), "Shop.users", "71")).isBetween(200L, 300L);
    assertThat(Apps.ttl(redis.get(), "Shop.users", "72")).isBetween(200L, 300L);
  }

  @Test
  void aDeclaredIndexFollowsTheAnnotations() {
    Users users = app.getBean(Users.class);
    KeystampCache<Long, User> cache =
        app.getBean(KeystampCacheManager.class)
            .getOrCreateCache(
                "Shop.users",
                new KeystampConfiguration<Long, User>().setTypes(Long.class, User.class));
    User ada = users.find(1, () -> new User(1, "ada@example.org"));
    assertThat(cache.getBy(BY_EMAIL, "ada@example.org")).isEqualTo(ada);
    cache.removeAllBy(BY_EMAIL, "ada@example.org");
    assertThat(users.find(1, () -> null)).isNull();

    // Null has no index key, and is not of the declared type.
    assertThat(users.find(1, () -> ada)).isNull();
    assertThat(users.findOnce(1, () -> ada)).isNull();
    assertThat(cache.get(1L)).isNull();
    users.save(1, ada);
    assertThat(users.find(1, () -> null)).isEqualTo(ada);
    users.save(1, null);
    assertThat(cache.getBy(BY_EMAIL, "ada@example.org")).isNull();
  }

  @Test
  void aCacheMadeOnDemandHasTrueMetrics() {
    for (long id : new long[] {1, 1, 1, 1, 2}) {
      app.getBean(Users.class).late(id);
    }
    app.getBean(CacheManager.class).getCache("eu:late").evict(1L);
    app.getBean(KeystampCacheManager.class).getCache("eu:late").containsKey(2L);
    assertThat(Peer.counts(app, "eu:late")).containsExactly(3L, 2L, 2L, 1L);
    MeterRegistry registry = app.getBean(MeterRegistry.class);
    assertThat(registry.find("keystamp.fills.refused").tag("cache", "eu:late").counter())
        .isNotNull();
    app.getBean(KeystampCacheManager.class).destroyCache("eu:late");
    assertThat(registry.find("cache.gets").tag("cache", "eu:late").meters()).isEmpty();
  }

  @Test
  void startsAndCountsWithNamesAndUrlsThatJmxCannotTake() {
    String name = "eu:a=b,c*";
    try (RedisCluster cluster = RedisCluster.start(3);
        var context =
            Apps.boot(
                Peer.class,
                Apps.NO_DATABASE,
                Apps.PATIENT,
                "keystamp.url=redis://"
                    + cluster.masters().stream().map(RedisServer::address).collect(joining(",")),
                "spring.cache.cache-names[0]=" + name)) {
      assertThat(Peer.counts(context, name)).containsOnly(0L);
      Cache cache = context.getBean(CacheManager.class).getCache(name);
      cache.get(1L);
      cache.put(1L, "row");
      cache.get(1L);
      cache.get(1L);
      assertThat(Peer.counts(context, name)).containsExactly(2L, 1L, 1L, 0L);
    }
  }

  @Test
  void theHealthEndpointListsKeystamp() {
    assertThat(evaluate(app.getBean("healthEndpoint"), "healthForPath('keystamp').status.code"))
        .isEqualTo("UP");
  }

  @Test
  void twoJvmsShareSpringsKeys() {
    peer.ask("origin");
    assertThat(Peer.origin(app.getBean(Shop.class))).isEqualTo(peer.pid());
    peer.ask("forget");
    assertThat(Peer.origin(app.getBean(Shop.class))).isEqualTo(ProcessHandle.current().pid());
  }

  @Test
  void aSlowReaderInAnotherJvmStoresNothing() {
    assertThat(peer.ask("read")).isEqualTo("loading");
    app.getBean(Shop.class).delete(1L);
    assertThat(peer.ask("old")).isEqualTo("old");
    assertThat(app.getBean(Shop.class).find(1L, () -> "new")).isEqualTo("new");
  }

  @Test
  void syncWaitsForAnotherJvmsLoad() {
    Shop shop = app.getBean(Shop.class);
    shop.find(2L, () -> "opens the cache");
    assertThat(peer.ask("load")).isEqualTo("loading");
    long misses = Peer.counts(app, "items").get(1);
    Future<String> waiter = Apps.inBackground(() -> shop.findOnce(1L, () -> "ran here"));
    Await.until("the miss", () -> Peer.counts(app, "items").get(1) > misses);
    assertThat(peer.ask("theirs")).isEqualTo("theirs");
    assertThat(await(waiter)).isEqualTo("theirs");
  }

  @Test
  void startsAndKeepsAnsweringWithoutRedis() throws Exception {
    try (FaultProxy network = FaultProxy.start(redis.get())) {
      network.cut();
      try (var context = Apps.boot(Apps.Lean.class, "keystamp.url=" + network.url())) {
        Shop shop = context.getBean(Shop.class);
        assertThat(health(context)).isEqualTo("DOWN");
        assertThat(shop.find(1L, () -> "plain")).isEqualTo("plain");
        assertThat(shop.findOnce(1L, () -> "sync")).isEqualTo("sync");
        assertThat(await(shop.findLaterOnce(1L, () -> CompletableFuture.completedFuture("later"))))
            .isEqualTo("later");
        network.heal();
        Await.until("Redis to answer", () -> health(context).equals("UP"));
        shop.save(1L, "old");

        assertThat(
                shop.find(
                    2L,
                    () -> {
                      network.cut();
                      return "cut off";
                    }))
            .isEqualTo("cut off");
        shop.delete(1L);
        // Its miss had no token, so Redis's return must not let it store.
        shop.find(
            3L,
            () -> {
              network.heal();
              Await.until("Redis to answer", () -> health(context).equals("UP"));
              app.getBean(Shop.class).save(3L, "new");
              return "old";
            });
        assertThat(shop.find(1L, () -> "new")).isEqualTo("new");
        assertThat(app.getBean(Shop.class).find(3L, () -> "ran")).isIn("new", "ran");
      }
    }
  }

  @Test
  void findsAClusterAndChecksEachMaster() {
    try (RedisCluster cluster = RedisCluster.start(3);
        var context =
            Apps.boot(
                Apps.Lean.class,
                "spring.data.redis.cluster.nodes=" + cluster.masters().get(0).address(),
                "keystamp.defaults.allowed-classes=org.springframework.cache.**,dev.keystamp.spring.*")) {
      Shop shop = context.getBean(Shop.class);
      assertThat(Peer.origin(shop)).isEqualTo(ProcessHandle.current().pid());
      shop.find(1L, () -> null);
      assertThat(shop.find(1L, () -> "ran")).isNull();
      assertThat(health(context)).isEqualTo("UP");
      cluster.masters().get(2).kill();
      assertThat(health(context)).isEqualTo("DOWN");
    }
  }

  @Test
  void stepsBackForAnotherCacheOrWhenTold() {
    String url = "keystamp.url=" + redis.url();
    try (var context =
        Apps.boot(
            OwnManager.class,
            url,
            "spring.cache.type=none",
            "spring.jpa.properties.hibernate.cache.use_second_level_cache=false")) {
      assertThat(context.getBeansOfType(KeystampCacheManager.class)).isEmpty();
    }
    KeystampCacheManager manager;
    try (var context =
        Apps.boot(OwnManager.class, url, "management.health.keystamp.enabled=false")) {
      assertThat(context.getBean(CacheManager.class)).isInstanceOf(ConcurrentMapCacheManager.class);
      assertThat(context.containsBean("keystampHealthIndicator")).isFalse();
      manager = context.getBean(KeystampCacheManager.class);
    }
    assertThat(manager.isClosed()).isTrue();
    assertThat(app.getBean(KeystampCacheManager.class).isClosed()).isFalse();
  }
}
