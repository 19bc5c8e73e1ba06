package dev.keystamp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.keystamp.KeystampCache;
import dev.keystamp.micrometer.FleetMetrics;
import dev.keystamp.micrometer.KeystampMetrics;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An operator's questions about two JVMs. */
class FleetTest extends Application {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @Override
  RedisDeployment deployment() {
    return redis.get();
  }

  private static List<JsonObject> rows(Run run, String kind) {
    return run.json().stream().filter(row -> row.get("kind").getAsString().equals(kind)).toList();
  }

  @Test
  void sumsTheHitRateAndTheHotKeysOfAllJvms() {
    KeystampCache<Object, Object> prices = cache("prices");
    prices.put(7L, "hot");
    MeterRegistry registry = new SimpleMeterRegistry();
    try (ChildJvm search = OtherJvm.start(redis.url(), "search\u001b[2J");
        FleetMetrics metrics = new FleetMetrics(manager)) {
      search.ask("get 7 29000");
      search.ask("invalidate 9");
      prices.getAll(LongStream.range(7, 1007).boxed().collect(Collectors.toSet()));

      metrics.bindTo(registry);
      Run fleet = keystamp("fleet", "--json", "--wait", "30");
      Run text = keystamp("fleet", "--wait", "30");
      Run hot = keystamp("hot", "prices", "--json", "--wait", "30");
      Run why = keystamp("why", "prices", "9", "--json", "--wait", "30");

      JsonObject sum = rows(fleet.exits(0), "cache").get(0);
      assertThat(sum.get("hits").getAsLong()).isEqualTo(29_001);
      assertThat(sum.get("misses").getAsLong()).isEqualTo(999);
      assertThat(rows(fleet, "jvm"))
          .extracting(row -> row.get("name").getAsString() + " " + row.get("nearEntries"))
          .hasSize(2)
          .contains("search\u001b[2J 1")
          .anyMatch(name -> name.startsWith(ProcessHandle.current().pid() + "@"));
      assertThat(text.exits(0).out())
          .contains("search\\u001b[2J")
          .containsPattern("prices +96.7% +29001 +999 +1 ");

      JsonObject hottest = hot.exits(0).json().get(0);
      assertThat(hottest.get("key").getAsString()).isEqualTo("7L");
      // More than seven standard deviations of the sample either way.
      assertThat(hottest.get("lookUps").getAsLong()).isBetween(22_000L, 36_000L);

      assertThat(why.exits(0).column("cause")).containsExactly("invalidated");
      assertThat(why.column("jvm")).containsExactly("search\u001b[2J");

      Await.until("the gauges", () -> registry.find("keystamp.fleet.different").gauge() != null);
      assertThat(registry.get("keystamp.fleet.hit.ratio").tag("cache", "prices").gauge().value())
          .isEqualTo(29_001 / 30_000.0);
      assertThat(registry.get("keystamp.fleet.jvms").tag("state", "answering").gauge().value())
          .isEqualTo(2);
    }
    assertThat(registry.getMeters()).isEmpty();
    assertThat(keysInRedis("*question*") + keysInRedis("*answer*")).isZero();
  }

  @Test
  void namesTheJvmThatSlowsWritesEvenWhileItIsFrozen() {
    KeystampCache<Object, Object> prices = cache("prices");
    prices.put(7L, "old");
    MeterRegistry registry = new SimpleMeterRegistry();
    new KeystampMetrics(manager).bindTo(registry);
    try (ChildJvm search = OtherJvm.start(redis.url(), "search");
        FleetMetrics metrics = new FleetMetrics(manager)) {
      search.ask("hold 7");
      search.pause();
      long start = System.nanoTime();
      prices.put(7L, "new");
      double spent = (double) (System.nanoTime() - start);

      metrics.bindTo(registry);
      Run fleet = keystamp("fleet", "--json", "--wait", "4").exits(0);

      assertThat(rows(fleet, "silent")).hasSize(1);
      assertThat(fleet.err()).contains("1 did not answer");
      assertThat(rows(fleet, "wait"))
          .extracting(row -> row.get("jvm").getAsString())
          .containsExactly("search");
      Timer waits = registry.get("keystamp.near.waits").tag("jvm", "search").timer();
      assertThat(waits.count()).isEqualTo(1);
      assertThat(waits.totalTime(TimeUnit.NANOSECONDS)).isBetween(spent / 2, spent);
      Await.until("the gauge", () -> registry.find("keystamp.fleet.near.wait").gauge() != null);
      assertThat(registry.get("keystamp.fleet.near.wait").tag("jvm", "search").gauge().value())
          .isEqualTo(waits.totalTime(TimeUnit.SECONDS));
    }
  }

  @Test
  void answersWhileRedisIsFull() {
    cache("prices").put(1L, "v");
    redis.get().call(client -> client.configSet("maxmemory", "1"));
    try {
      assertThat(rows(keystamp("fleet", "--json", "--wait", "30").exits(0), "jvm")).hasSize(1);
    } finally {
      redis.get().call(client -> client.configSet("maxmemory", "0"));
    }
  }

  @Test
  void saysWhenNobodyIsThere() {
    assertThat(keystamp("fleet").exits(1).err()).contains("No JVM is using the prefix");
    assertThat(keysInRedis("*")).isZero();
  }

  @Test
  void findsTheLargestEntries() {
    KeystampCache<Object, Object> pages = cache("pages");
    LongStream.range(0, 600).forEach(key -> pages.put(key, "x".repeat((int) (key * 7 % 600))));

    Run big = keystamp("big", "pages", "--limit", "2", "--json").exits(0);

    assertThat(big.column("key")).containsExactly("257L", "514L");
    assertThat(big.json().get(0).get("bytes").getAsInt()).isBetween(599, 640);
  }
}
