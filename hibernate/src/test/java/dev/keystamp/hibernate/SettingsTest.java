package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.hibernate.Model.Kind;
import dev.keystamp.hibernate.Model.Plan;
import dev.keystamp.micrometer.StandardCacheMetrics;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.NamedQuery;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.boot.MetadataSources;
import org.hibernate.boot.registry.StandardServiceRegistry;
import org.hibernate.boot.registry.StandardServiceRegistryBuilder;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

class SettingsTest {
  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  private final String database = App.newDatabase();

  /** Its state is of a class that no codec can store. */
  @Entity(name = "Gadget")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Gadget {
    @Id long id;
    int stock;

    @Column(length = 1000)
    Serializable guard = new ReentrantLock();
  }

  @Entity(name = "Misspelt")
  @NamedQuery(name = "wrong", query = "from Nowhere")
  static class Misspelt {
    @Id long id;
  }

  private App start(Map<String, Object> properties, Class<?>... more) {
    Map<String, Object> all = new HashMap<>(Map.of(Adapter.FACTORY, "keystamp"));
    all.putAll(properties);
    return new App(database, all, Stream.concat(Stream.of(Item.class), Stream.of(more)).toList());
  }

  private App startWith(String key, Object value) {
    Map<String, Object> properties = Adapter.KEYSTAMP.properties(redis.url());
    properties.put(key, value);
    return start(properties);
  }

  private long secondsLeft(String pattern) {
    try (Jedis jedis = redis.get().client()) {
      Set<String> keys = jedis.keys(pattern);
      assertThat(keys).hasSize(1);
      return jedis.ttl(keys.iterator().next());
    }
  }

  private KeystampCacheManager manager() {
    return new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), null);
  }

  @Test
  void regionsTakeTheirLifeByNameOrLiveAnHour(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("cache.properties"),
            "keystamp.url=" + redis.url() + "\nkeystamp.cache.shop.tariffs.ttl=9h\n");
    Map<String, Object> properties =
        Map.of(
            KeystampRegionFactory.URI,
            file.toUri(),
            "hibernate.cache.region_prefix",
            "shop",
            "hibernate.keystamp.cache.shop.default-query-results-region.ttl",
            "5m");
    try (App app = start(properties, Plan.class)) {
      long id = app.newItem();
      app.write(session -> session.persist(new Plan()));
      app.warm(session -> session.find(Plan.class, Kind.PAID));
      app.warm(App.stock(id));
      app.warm(App.queriedStock(id));

      assertThat(secondsLeft("keystamp:*shop.tariffs*PAID")).isBetween(32_000L, 32_400L);
      assertThat(secondsLeft("keystamp:*shop.default-query*select*")).isBetween(200L, 300L);
      assertThat(secondsLeft("keystamp:*shop.*Item*:" + id)).isBetween(3500L, 3600L);
    }
  }

  @Test
  void theFirstLoadIsStoredAndStatisticsAreTrue() {
    try (App app = startWith("hibernate.generate_statistics", "true")) {
      long id = app.newItem();
      app.awaitClockOf(redis.get());
      for (Function<Session, Integer> read : List.of(App.stock(id), App.queriedStock(id))) {
        app.read(read);
        app.hit(read);
        app.hit(read);
      }

      Statistics counts = app.factory.getStatistics();
      assertThat(
              List.of(
                  counts.getSecondLevelCacheMissCount(),
                  counts.getSecondLevelCachePutCount(),
                  counts.getSecondLevelCacheHitCount()))
          .containsExactly(1L, 1L, 2L);
      assertThat(List.of(counts.getQueryCacheMissCount(), counts.getQueryCacheHitCount()))
          .containsExactly(1L, 2L);
    }
  }

  @Test
  void theFirstQueryInANamedRegionIsStoredUnlessTheRegionWasEvictedMeanwhile() {
    try (App app = start(Adapter.KEYSTAMP.properties(redis.url()));
        App other = start(Adapter.KEYSTAMP.properties(redis.url()))) {
      app.warm(App.queriedStock(app.newItem()));
      app.read(stockIn("first"));
      assertThat(app.hit(stockIn("first"))).isEqualTo(1);

      other.read(stockIn("second"));
      try (Session session = app.begin()) {
        other.factory.getCache().evictQueryRegion("second");
        stockIn("second").apply(session);
        session.getTransaction().commit();
      }
      other.jdbc("update Item set stock = 2");
      assertThat(app.read(stockIn("second"))).isEqualTo(2);
    }
  }

  private static Function<Session, Integer> stockIn(String region) {
    return session ->
        ((EntityManager) session)
            .createQuery("select stock from Item", Integer.class)
            .setHint("org.hibernate.cacheable", true)
            .setHint("org.hibernate.cacheRegion", region)
            .getSingleResult();
  }

  @Test
  void regionsHaveMetersOfTheirHitsAndMisses() {
    try (KeystampCacheManager manager = manager();
        StandardCacheMetrics metrics = new StandardCacheMetrics(manager);
        App app = start(Map.of(KeystampRegionFactory.MANAGER, manager))) {
      MeterRegistry registry = new SimpleMeterRegistry();
      metrics.bindTo(registry);
      long id = app.newItem();
      app.awaitClockOf(redis.get());
      for (Function<Session, Integer> read : List.of(App.stock(id), App.queriedStock(id))) {
        app.read(read);
        app.hit(read);
        app.hit(read);
      }
      for (String cache : List.of(Item.class.getName(), "default-query-results-region")) {
        assertThat(Stream.of("hit", "miss"))
            .map(result -> registry.get("cache.gets").tags("cache", cache, "result", result))
            .map(meter -> meter.functionCounter().count())
            .as(cache)
            .containsExactly(2.0, 1.0);
      }
    }
  }

  @Test
  void aListOfAllowedClassesNeedNotNameKeystamps() {
    try (App app = startWith("keystamp.defaults.allowed-classes", "org.hibernate.**")) {
      long id = app.newItem();
      assertThat(Stream.of(App.stock(id), App.queriedStock(id)).map(app::warm)).containsOnly(1);
    }
  }

  @Test
  void aFailedStartDoesNotBlockTheNext() {
    KeystampRegionFactory regions = new KeystampRegionFactory();
    Map<String, Object> properties = Adapter.KEYSTAMP.properties(redis.url());
    properties.put(Adapter.FACTORY, regions);
    properties.put("hibernate.connection.url", database);
    properties.put("hibernate.hbm2ddl.auto", "update");
    StandardServiceRegistry registry =
        new StandardServiceRegistryBuilder().applySettings(properties).disableAutoClose().build();
    try {
      Function<Class<?>, SessionFactory> boot =
          entity ->
              new MetadataSources(registry)
                  .addAnnotatedClass(entity)
                  .buildMetadata()
                  .buildSessionFactory();
      assertThatThrownBy(() -> boot.apply(Misspelt.class)).hasStackTraceContaining("Nowhere");
      try (SessionFactory first = boot.apply(Item.class);
          SessionFactory second = boot.apply(Item.class)) {
        first.inTransaction(session -> session.persist(new Item(1, 1)));
        assertThat(second.getCache().containsEntity(Item.class, 1L)).isTrue();
      }
    } finally {
      StandardServiceRegistryBuilder.destroy(registry);
    }
  }

  @Test
  void nearCachesAnswerForEntitiesResultsAndTables() {
    try (App app = start(Adapter.KEYSTAMP_NEAR.properties(redis.url()));
        Jedis jedis = redis.get().client()) {
      long id = app.newItem();
      Runnable reads = () -> List.of(App.stock(id), App.queriedStock(id)).forEach(app::warm);
      IntStream.range(0, 20).forEach(i -> reads.run());
      jedis.configResetStat();
      IntStream.range(0, 200).forEach(i -> reads.run());

      // Each of the three caches would otherwise be read 400 times; a few calls renew leases.
      String calls =
          jedis.info("commandstats").replaceFirst("(?s).*cmdstat_mget:calls=(\\d+).*|.*", "0$1");
      assertThat(Integer.parseInt(calls)).isLessThan(200);
    }
  }

  @Test
  void aSuppliedManagerStaysOpenAndPrivateOnesAreIndependent() {
    try (KeystampCacheManager manager = manager();
        App staying = start(Map.of(KeystampRegionFactory.URI, redis.url()))) {
      long id = staying.newItem();
      try (App supplied = start(Map.of(KeystampRegionFactory.MANAGER, manager))) {
        supplied.warm(App.stock(id));
      }
      start(Map.of(KeystampRegionFactory.URI, redis.url())).close();

      assertThat(manager.isClosed()).isFalse();
      assertThat(staying.hit(App.stock(id))).isEqualTo(1);
    }
  }

  @Test
  void aSystemPropertyDoesNotOutrankTheUri() {
    try (RedisServer unused = RedisServer.start()) {
      System.setProperty("keystamp.url", unused.url());
      try (App app = startWith("keystamp.url", unused.url())) {
        app.warm(App.stock(app.newItem()));
        assertThat(unused.call(Jedis::dbSize)).isZero();
      } finally {
        System.clearProperty("keystamp.url");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "hibernate.keystamp.defaults.tll | 5m | keystamp.defaults.ttl",
        "hibernate.cache.keystamp.url | x | hibernate.cache.keystamp.uri",
        "hibernate.cache.keystamp.uri | redis://:top secret@127.0.0.1 | is no URI",
        "hibernate.cache.keystamp.manager | mine | KeystampCacheManager instance",
        "hibernate.cache.use_reference_entries | true | use_reference_entries must be false"
      })
  void aMistakeStopsTheStart(String key, String value, String message) {
    assertThatThrownBy(() -> startWith(key, value))
        .hasStackTraceContaining(message)
        .satisfies(
            e ->
                assertThat(org.assertj.core.util.Throwables.getStackTrace(e))
                    .doesNotContain("secret"));
  }

  @Test
  void settingsBesideASuppliedManagerAreRefused() {
    try (KeystampCacheManager manager = manager()) {
      assertThatThrownBy(
              () ->
                  start(
                      Map.of(
                          KeystampRegionFactory.MANAGER, manager, "keystamp.defaults.ttl", "5m")))
          .hasStackTraceContaining("keystamp.defaults.ttl would have no effect");
    }
  }

  @Test
  void aWrongPasswordStopsTheStart() {
    try (RedisServer guarded = RedisServer.start(RedisOptions.defaults().password("right"))) {
      assertThatThrownBy(
              () -> startWith(KeystampRegionFactory.URI, guarded.url("default", "wrong")))
          .hasStackTraceContaining("WRONGPASS");
    }
  }

  @Test
  void stateThatCannotBeEncodedIsReadFromTheDatabase() {
    try (App app = start(Adapter.KEYSTAMP.properties(redis.url()), Gadget.class)) {
      Function<Session, Gadget> find = session -> session.find(Gadget.class, 0L);
      app.write(session -> session.persist(new Gadget()));
      app.write(session -> find.apply(session).stock = 2);

      assertThat(app.read(find).stock).isEqualTo(2);
    }
  }

  @Test
  void aClusterSpreadsEntitiesAndKeepsTablesOnOneClock() {
    try (RedisCluster cluster = RedisCluster.start(3);
        App a = start(Adapter.KEYSTAMP.properties(cluster.url()));
        App b = start(Adapter.KEYSTAMP.properties(cluster.url()))) {
      List<Long> ids = Stream.generate(a::newItem).limit(24).toList();
      for (long id : ids) {
        List.of(App.stock(id), App.queriedStock(id)).forEach(b::warm);
        a.setStock(id, 2);
        assertThat(List.of(b.read(App.stock(id)), b.read(App.queriedStock(id)))).containsOnly(2);
      }
      assertThat(cluster.masters())
          .filteredOn(node -> !node.call(jedis -> jedis.keys("*timestamps*")).isEmpty())
          .hasSize(1);
      assertThat(cluster.masters())
          .filteredOn(node -> !node.call(jedis -> jedis.keys("*Item*:7*")).isEmpty())
          .hasSizeGreaterThan(1);

      a.write(
          session ->
              ((EntityManager) session).createQuery("update Item set stock = 3").executeUpdate());
      assertThat(ids.stream().map(id -> b.warm(App.stock(id)))).containsOnly(3);
    }
  }
}
