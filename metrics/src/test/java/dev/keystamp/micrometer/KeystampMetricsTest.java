package dev.keystamp.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.FrameworkCache;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.cache.JCacheMetrics;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.cache.CacheException;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class KeystampMetricsTest {
  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  private final KeystampCachingProvider provider = new KeystampCachingProvider();
  private final MockClock clock = new MockClock();
  private final MeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
  private KeystampCacheManager manager;

  @BeforeEach
  void connect() {
    manager = provider.getCacheManager(URI.create(redis.url()), null);
  }

  @AfterEach
  void disconnect() {
    provider.close();
  }

  private KeystampCache<Long, String> measured(String... settings) {
    new KeystampMetrics(manager).bindTo(registry);
    KeystampConfiguration<Long, String> configuration = new KeystampConfiguration<>();
    for (int i = 0; i < settings.length; i += 2) {
      configuration.set(settings[i], settings[i + 1]);
    }
    return manager.createCache("users", configuration);
  }

  private double count(String name, String... tags) {
    return registry.get("keystamp." + name).tag("cache", "users").tags(tags).counter().count();
  }

  private Timer timer(String name, String... tags) {
    return registry.get("keystamp." + name).tag("cache", "users").tags(tags).timer();
  }

  private double gauge(String name) {
    return registry.get("keystamp." + name).gauge().value();
  }

  private static String broken(Long key) {
    throw new IllegalStateException("the database is away");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keystamp:default", "redis://%s", "redis://app:secret@%s/3"})
  void stockJCacheMetricsShowTrueCounts(String uri) {
    redis.get().call(client -> client.aclSetUser("app", "on", ">secret", "~*", "&*", "+@all"));
    Properties properties = new Properties();
    if (!uri.startsWith("redis")) {
      properties.setProperty("keystamp.url", redis.url());
    }
    KeystampCache<Long, String> cache =
        provider
            .getCacheManager(URI.create(uri.formatted(redis.get().address())), null, properties)
            .createCache(
                "com.shop.User",
                new KeystampConfiguration<Long, String>().setStatisticsEnabled(true));
    JCacheMetrics.monitor(registry, cache);

    cache.putAll(Map.of(1L, "a", 2L, "b", 3L, "c", 4L, "d"));
    cache.getAll(Set.of(1L, 2L, 8L, 9L));
    cache.async().get(3L).toCompletableFuture().join();
    cache.remove(4L);

    assertThat(registry.get("cache.puts").functionCounter().count()).isEqualTo(4);
    assertThat(registry.get("cache.gets").tag("result", "hit").functionCounter().count())
        .isEqualTo(3);
    assertThat(registry.get("cache.gets").tag("result", "miss").functionCounter().count())
        .isEqualTo(2);
    assertThat(registry.get("cache.removals").meter().measure().iterator().next().getValue())
        .isEqualTo(1);
  }

  @Test
  void countsLoadsAndTheirTime() {
    KeystampCache<Long, String> cache = measured();

    cache.getAllOrLoad(
        List.of(1L, 2L, 3L),
        keys -> {
          clock.add(Duration.ofSeconds(2));
          return Map.of(1L, "a");
        });
    assertThat(cache.getOrLoad(1L, KeystampMetricsTest::broken)).isEqualTo("a");
    assertThatThrownBy(() -> cache.getOrLoad(4L, KeystampMetricsTest::broken))
        .isInstanceOf(IllegalStateException.class);

    assertThat(timer("loads", "result", "success").count()).isEqualTo(1);
    assertThat(timer("loads", "result", "success").totalTime(SECONDS)).isEqualTo(2);
    assertThat(timer("loads", "result", "failure").count()).isEqualTo(1);
    assertThat(count("loads.keys")).isEqualTo(4);
    assertThat(count("fills.refused")).isZero();
  }

  @Test
  void saysWhyLookUpsMissedOrThatItDoesNotKnow() {
    KeystampCache<Long, String> cache = measured();
    cache.put(1L, "cleared");
    cache.clear();
    cache.put(2L, "invalidated");
    cache.invalidate(2L);
    cache.put(3L, "expired", Duration.ofMillis(1));
    Await.until("the life to end", () -> !cache.containsKey(3L));
    cache.getOrLoad(4L, key -> null);
    cache.put(5L, "evicted");
    redis.get().call(client -> client.del(client.keys("*}:5").iterator().next()));
    cache.put(6L, "there");

    cache.getAll(Set.of(1L, 2L, 3L, 4L, 5L, 6L));
    redis.get().kill();
    cache.get(6L);

    assertThat(registry.get("keystamp.misses").counters())
        .extracting(misses -> misses.getId().getTag("cause") + " " + (int) misses.count())
        .containsExactlyInAnyOrder(
            "cleared 1", "invalidated 1", "expired 1", "no_row 1", "unknown 2", "outage 1");
    assertThat(registry.get("keystamp.gets").tag("result", "miss").functionCounter().count())
        .isEqualTo(7);
  }

  @Test
  void showsTheHottestKeysShareAndTheLargestValue() {
    KeystampCache<Long, String> cache = measured("near.max-entries", "10");
    cache.putAll(Map.of(1L, "x".repeat(900), 2L, "small"));
    for (int i = 0; i < 40_000; i++) {
      cache.get(i % 4 == 0 ? 1L : 2L);
    }

    // Seven standard deviations of the sample either way.
    assertThat(gauge("keys.hottest")).isBetween(0.6, 0.9);
    assertThat(gauge("values.largest")).isBetween(900.0, 940.0);
  }

  @Test
  void theStandardMetersTakeAnyNameAndFollowCachesWithStatistics() {
    String name = "a:b,c=\"d\"*?\n";
    StandardCacheMetrics metrics =
        new StandardCacheMetrics(manager, cache -> Tags.of("app", "shop"));
    metrics.bindTo(registry);
    metrics.bindTo(registry);
    manager.createCache("uncounted", new KeystampConfiguration<>());
    KeystampCache<Object, Object> cache =
        manager.createCache(name, new KeystampConfiguration<>().set("statistics", "true"));

    cache.put(1L, "a");
    cache.getAll(Set.of(1L, 2L, 3L));

    assertThat(registry.get("cache.gets").tags("cache", name, "app", "shop").functionCounters())
        .extracting(gets -> gets.getId().getTag("result") + " " + (int) gets.count())
        .containsExactlyInAnyOrder("hit 1", "miss 2");
    assertThat(registry.get("cache.puts").functionCounter().count()).isEqualTo(1);
    cache.close();
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void aNameIsNoPatternOrSyntaxInJmx() throws JMException {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName all = new ObjectName("javax.cache:type=CacheStatistics,*");
    List<String> names = List.of("*", "?", "\"", "a,type=b", "line\nbreak", "back\\");

    names.forEach(
        name -> manager.createCache(name, new KeystampConfiguration<>().set("statistics", "true")));

    assertThat(server.queryNames(all, null))
        .extracting(name -> name.getKeyProperty("Cache"))
        .containsExactlyInAnyOrder(
            ObjectName.quote("*"),
            ObjectName.quote("?"),
            ObjectName.quote("\""),
            "a.type.b",
            "line.break",
            "back\\");
    manager.close();
    assertThat(server.queryNames(all, null)).isEmpty();
  }

  @Test
  void countsARefusedFill() {
    KeystampCache<Long, String> cache = measured();

    cache.getOrLoad(
        1L,
        key -> {
          cache.invalidate(key);
          return "old";
        });

    assertThat(cache.get(1L)).isNull();
    assertThat(count("fills.refused")).isEqualTo(1);
  }

  @Test
  void countsAStaleServe() {
    KeystampCache<Long, String> cache = measured("ttl", "20ms", "stale-if-error", "5m");
    cache.put(1L, "old");
    Await.until("the life to end", () -> !cache.containsKey(1L));

    assertThat(cache.getOrLoad(1L, KeystampMetricsTest::broken)).isEqualTo("old");

    assertThat(count("stale.serves")).isEqualTo(1);
  }

  @Test
  void countsNearHits() {
    KeystampCache<Long, String> cache = measured("near.max-entries", "10");
    cache.put(1L, "a");

    Await.until("a near hit", () -> cache.get(1L).equals("a") && count("near.hits") > 0);

    assertThat(count("near.hits")).isEqualTo(1);
    assertThat(gauge("near.size")).isEqualTo(1);
  }

  @Test
  void countsUndecodableEntriesByCause() {
    KeystampCache<Long, String> cache = measured();
    cache.put(1L, "a text that will be cut short");
    try (var client = redis.get().client()) {
      byte[] key = client.keys("*}:1").iterator().next().getBytes(UTF_8);
      byte[] record = client.get(key);
      client.set(key, Arrays.copyOf(record, record.length - 5));
    }

    assertThat(cache.get(1L)).isNull();

    assertThat(count("undecodable", "cause", "corrupt")).isEqualTo(1);
    assertThat(count("undecodable", "cause", "class_changed")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"created", "modified", "accessed", "touched"})
  void aCallUnderABuiltInExpiryPolicyIsOneRoundTrip(String policy) {
    javax.cache.expiry.Duration life = javax.cache.expiry.Duration.ONE_HOUR;
    KeystampConfiguration<Long, String> configuration = new KeystampConfiguration<>();
    configuration.setExpiryPolicyFactory(
        switch (policy) {
          case "created" -> CreatedExpiryPolicy.factoryOf(life);
          case "modified" -> ModifiedExpiryPolicy.factoryOf(life);
          case "accessed" -> AccessedExpiryPolicy.factoryOf(life);
          default -> TouchedExpiryPolicy.factoryOf(life);
        });
    KeystampCache<Long, String> cache = manager.createCache("users", configuration);
    cache.put(0L, "the first write also asks for the time");
    new KeystampMetrics(manager).bindTo(registry);

    cache.put(1L, "created");
    cache.put(1L, "updated");
    assertThat(cache.get(1L)).isEqualTo("updated");

    assertThat(registry.get("keystamp.redis.calls").timers().stream().mapToLong(Timer::count).sum())
        .isEqualTo(3);
  }

  @Test
  void timesRedisAndShowsAnOutage() {
    KeystampCache<Long, String> cache = measured();
    cache.put(1L, "a");
    cache.get(1L);
    cache.getAll(Set.of(1L, 2L));
    Timer reads = timer("redis.calls", "operation", "read", "result", "success");
    assertThat(reads.count()).isEqualTo(2);
    assertThat(reads.totalTime(SECONDS)).isPositive();
    // The first write also asks for the time.
    assertThat(timer("redis.calls", "operation", "write", "result", "success").count())
        .isEqualTo(2);
    assertThat(gauge("breaker.open")).isZero();

    redis.get().kill();
    assertThatThrownBy(() -> cache.put(1L, "b")).isInstanceOf(CacheException.class);
    Await.until("the breaker to open", () -> cache.get(1L) == null && gauge("breaker.open") == 1);
    assertThat(gauge("invalidations.pending")).isEqualTo(1);
    assertThat(timer("redis.calls", "operation", "write", "result", "failure").count())
        .isPositive();

    redis.get().restart();
    Await.until(
        "the repair", () -> gauge("breaker.open") == 0 && gauge("invalidations.pending") == 0);
  }

  @Test
  void metersComeAndGoWithCachesAndRegions() {
    KeystampCache<Long, String> earlier = manager.createCache("a", new KeystampConfiguration<>());
    new KeystampMetrics(manager).bindTo(registry);
    List<CacheAccess<Object, Object>> regions =
        Stream.of("a", "b")
            .map(name -> ManagerAccess.of(manager).open(new FrameworkCache(name, name, "", false)))
            .toList();
    assertThat(measuredCaches()).containsExactlyInAnyOrder("a", "b");

    regions.forEach(CacheAccess::close);
    assertThat(measuredCaches()).containsExactly("a");
    earlier.close();
    assertThat(measuredCaches()).isEmpty();

    manager.createCache("c", new KeystampConfiguration<>());
    manager.close();
    assertThat(registry.getMeters()).isEmpty();
  }

  private List<String> measuredCaches() {
    return registry.find("keystamp.near.hits").meters().stream()
        .map(meter -> meter.getId().getTag("cache"))
        .toList();
  }

  @Test
  void severalRegistriesEachCountOnceAndALoadIsObservedOnce() {
    List<Observation.Context> observed = new ArrayList<>();
    ObservationRegistry observations = ObservationRegistry.create();
    observations.observationConfig().observationHandler(context -> true);
    observations.observationConfig().observationPredicate((name, context) -> observed.add(context));
    MeterRegistry second = new SimpleMeterRegistry();
    KeystampMetrics metrics = new KeystampMetrics(manager, observations, Tags.of("app", "shop"));
    List.of(registry, second, registry).forEach(metrics::bindTo);
    KeystampCache<Long, String> cache = manager.createCache("users", new KeystampConfiguration<>());

    assertThat(
            cache.getOrLoad(1L, key -> observations.getCurrentObservation().getContext().getName()))
        .isEqualTo("keystamp.load");

    assertThat(observed).hasSize(1);
    assertThat(observed.get(0).getLowCardinalityKeyValue("cache").getValue()).isEqualTo("users");
    assertThat(count("loads.keys", "app", "shop")).isEqualTo(1);
    assertThat(second.get("keystamp.loads.keys").counter().count()).isEqualTo(1);

    Timer reads = timer("redis.calls", "operation", "read", "result", "success");
    metrics.close();
    cache.getOrLoad(2L, key -> "b");
    assertThat(registry.getMeters()).isEmpty();
    assertThat(reads.count()).isEqualTo(1);
    assertThat(observed).hasSize(1);
  }

  @Test
  void theManualListsEveryMeter() throws IOException {
    KeystampCache<Long, String> cache = measured();
    cache.put(1L, "a");
    cache.get(2L);
    new CacheMeters(registry, Tags.of("cache", "slowed")).waitedForNearCaches("search", 1);
    new FleetMetrics(manager).bindTo(registry);
    Await.until(
        "the fleet's gauges", () -> registry.find("keystamp.fleet.different").gauge() != null);

    assertThat(
            Pattern.compile("(?m)^\\| `(keystamp\\.[a-z.]+)`")
                .matcher(Files.readString(Path.of("../docs/operations/metrics.md")))
                .results()
                .map(row -> row.group(1)))
        .filteredOn(name -> !name.equals("keystamp.fleet.near.wait"))
        .hasSameElementsAs(
            registry.getMeters().stream().map(meter -> meter.getId().getName()).toList());
  }
}
