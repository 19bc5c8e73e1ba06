package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.hibernate.Model.Author;
import dev.keystamp.hibernate.Model.Kind;
import dev.keystamp.hibernate.Model.Plan;
import dev.keystamp.hibernate.Model.Rate;
import dev.keystamp.hibernate.Model.RateId;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TwoJvmsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final Map<Adapter, App> apps = new EnumMap<>(Adapter.class);
  private static ChildJvm other;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    List<String> databases = new ArrayList<>();
    Path file =
        Files.writeString(
            folder.resolve("cache.properties"),
            """
            keystamp.url=%s
            keystamp.defaults.statistics=true
            keystamp.cache.tariffs.ttl=9h
            """
                .formatted(redis.url()));
    for (Adapter adapter : Adapter.values()) {
      Map<String, Object> properties =
          adapter == Adapter.STOCK
              ? Map.of(
                  Adapter.FACTORY, "jcache", "hibernate.javax.cache.uri", file.toUri().toString())
              : adapter.properties(redis.url());
      databases.add(App.newDatabase(Dbms.POSTGRESQL));
      apps.put(adapter, new App(databases.get(adapter.ordinal()), properties, OtherJvm.ENTITIES));
    }
    // Counted identity hashes, so that the two JVMs cannot agree on one by chance.
    List<String> options =
        List.of(
            "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3", "-Dkeystamp.url=" + redis.url());
    other = ChildJvm.start(options, OtherJvm.class, databases.toArray(String[]::new));
  }

  @AfterAll
  static void stop() {
    other.close();
    apps.values().forEach(App::close);
  }

  @ParameterizedTest
  @EnumSource
  void keysWithEnumsAreTheSameInBoth(Adapter adapter) {
    App app = apps.get(adapter);
    assertThat(Integer.parseInt(other.ask("hash " + adapter))).isNotEqualTo(Kind.PAID.hashCode());
    app.write(session -> List.of(new Plan(), new Rate(), new Author(1)).forEach(session::persist));
    app.warm(OtherJvm::readByEnums);

    assertThat(other.ask("hit " + adapter)).isEqualTo("[1, 1, 1, 1]");
    assertThat(other.ask("change " + adapter)).isEqualTo("changed");
    assertThat(app.read(OtherJvm::readByEnums)).containsExactly(2, 2, 2, 2);
  }

  @Test
  void theStockAdapterTakesLivesAndStatisticsFromASettingsFile() throws Exception {
    App app = apps.get(Adapter.STOCK);
    RateId id = new RateId("FJ", Kind.FREE);
    app.jdbc("insert into Rate (country, kind, amount) values ('FJ', 'FREE', 1)");
    var beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName bean =
        beans
            .queryNames(new ObjectName("javax.cache:type=CacheStatistics,Cache=tariffs,*"), null)
            .iterator()
            .next();
    app.warm(session -> session.find(Rate.class, id));
    long hits = (Long) beans.getAttribute(bean, "CacheHits");
    app.hit(session -> session.find(Rate.class, id));

    assertThat(beans.getAttribute(bean, "CacheHits")).isEqualTo(hits + 1);
    try (Jedis jedis = redis.get().client()) {
      assertThat(jedis.keys("keystamp:*tariffs*FJ*"))
          .singleElement()
          .satisfies(key -> assertThat(jedis.ttl(key)).isBetween(32_000L, 32_400L));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYSTAMP", "KEYSTAMP_NEAR"})
  void noReadIsStaleUnderUpdatesBulkUpdatesAndDeletes(Adapter adapter) {
    App app = apps.get(adapter);
    long firstId = Stream.generate(app::newItem).limit(Traffic.ITEMS).toList().get(0);
    other.send("stress " + adapter + " " + firstId);
    Traffic.Result result =
        new Traffic(app, redis.url(), firstId).run(0).plus(Traffic.Result.parse(other.readLine()));

    assertThat(result.stale()).as(result.toString()).isZero();
    assertThat(result.misses()).isLessThan(result.reads() / 3);
  }

  @Test
  @Order(Integer.MAX_VALUE) // It ends the other JVM.
  void aWriterThatDiesStraightAfterItsCommitLeavesNothingStale() {
    App app = apps.get(Adapter.KEYSTAMP_NEAR);
    long id = app.newItem();
    List.of(App.stock(id), App.queriedStock(id)).forEach(app::warm);

    assertThat(other.ask("hang KEYSTAMP_NEAR " + id)).isEqualTo("committed");
    other.kill();

    assertThat(List.of(app.read(App.stock(id)), app.read(App.queriedStock(id)))).containsOnly(2);
  }
}
