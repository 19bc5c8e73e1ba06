package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.spring.annotation.CacheTags;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.DatabaseServer;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.ReflectionUtils;

/** One switch follows the application's data source. */
class FollowingTest {
  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  @EnableAutoConfiguration
  @Import({Apps.Caching.class, Prices.class})
  static class Application {
    @Bean
    MeterRegistry registry() {
      return new SimpleMeterRegistry();
    }
  }

  static class Prices {
    private final JdbcTemplate jdbc;
    private int queries;

    Prices(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Cacheable("prices")
    public int cents(long id, String region) {
      queries++;
      return jdbc.queryForObject(
          "select cents from price where id = ? and region = ?", Integer.class, id, region);
    }

    @Cacheable("totals")
    @CacheTags("#p0")
    public int total(long id) {
      queries++;
      return jdbc.queryForObject("select sum(cents) from price where id = ?", Integer.class, id);
    }

    public int queries() {
      return queries;
    }
  }

  @Test
  void aCacheFollowsItsTableAndTheLagIsInTheMetricsAndTheHealth() {
    try (DatabaseServer server = Dbms.POSTGRESQL.startWithLog()) {
      Database database = server.newDatabase();
      database.execute(
          "create table price (id bigint, region text, cents int, primary key (id, region))",
          "insert into price values (1, 'eu', 100), (2, 'eu', 200)");
      try (ConfigurableApplicationContext app =
          Apps.boot(
              Application.class,
              Apps.NO_R2DBC,
              "keystamp.url=" + redis.url(),
              "spring.datasource.url=" + database.url(),
              "spring.datasource.username=" + Database.USER,
              "spring.datasource.password=" + Database.PASSWORD,
              "spring.jpa.hibernate.ddl-auto=create",
              "keystamp.follow.enabled=true",
              "keystamp.cache.totals.index-columns=tag=price.id",
              "keystamp.cache.prices.table=price",
              "keystamp.cache.prices.max-lag=2s")) {
        Prices prices = app.getBean(Prices.class);
        Await.until(
            "only hits",
            () -> {
              int before = prices.queries();
              return prices.cents(1, "eu") + prices.cents(2, "eu") == 300
                  && prices.total(1) + prices.total(2) == 300
                  && prices.queries() == before;
            });

        int before = prices.queries();
        database.execute("update price set cents = 101 where id = 1");
        Await.until("the change", () -> prices.cents(1, "eu") == 101 && prices.total(1) == 101);
        assertThat(prices.total(2)).isEqualTo(200);
        assertThat(prices.cents(2, "eu")).isEqualTo(200);
        assertThat(prices.queries()).isEqualTo(before + 2);
        assertThat(health(app)).startsWith("UP").contains("lagMillis");

        server.kill();
        Await.until("the health to go down", () -> health(app).startsWith("DOWN"));
        assertThat(health(app)).containsPattern("missing=\\[[^]]*prices");
        MeterRegistry registry = app.getBean(MeterRegistry.class);
        assertThat(registry.get("keystamp.follow.lag").timeGauge().value(TimeUnit.SECONDS))
            .isGreaterThanOrEqualTo(2);
        assertThat(registry.get("keystamp.follow.missing").gauge().value()).isPositive();
      }
    }
  }

  private static String health(ConfigurableApplicationContext app) {
    Object indicator = app.getBean("keystampHealthIndicator");
    var method = ReflectionUtils.findMethod(indicator.getClass(), "health");
    ReflectionUtils.makeAccessible(method);
    return String.valueOf(ReflectionUtils.invokeMethod(method, indicator));
  }
}
