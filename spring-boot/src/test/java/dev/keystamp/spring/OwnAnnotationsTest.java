package dev.keystamp.spring;

import static dev.keystamp.spring.Catalog.QUERIES;
import static dev.keystamp.spring.Catalog.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.spring.Catalog.Product;
import dev.keystamp.spring.annotation.CacheEach;
import dev.keystamp.spring.annotation.CacheTtl;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ConfigurableApplicationContext;

class OwnAnnotationsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static FaultProxy network;
  private static ConfigurableApplicationContext here;
  private static ConfigurableApplicationContext there;
  private static Catalog catalog;
  private static Catalog other;

  @BeforeAll
  static void start() {
    network = FaultProxy.start(redis.get());
    here = Apps.plain(network.url(), Catalog.class);
    there = Apps.plain(redis.url(), Catalog.class);
    catalog = here.getBean(Catalog.class);
    other = there.getBean(Catalog.class);
  }

  @AfterAll
  static void stop() {
    here.close();
    there.close();
    network.close();
  }

  @BeforeEach
  void forgetQueries() {
    QUERIES.clear();
  }

  private static List<Long> insert(long from, long to, String category) {
    List<Long> ids = LongStream.rangeClosed(from, to).boxed().toList();
    ids.forEach(id -> TABLE.put(id, new Product(id, category, null)));
    return ids;
  }

  @Test
  void aMethodOverIdsGetsTheMissingOnesAndSharesEntriesWithTheSingleOne() {
    insert(1, 5, "a");
    other.find(2);
    assertThat(catalog.findAll(List.of(3L, 2L, 99L, 1L, 3L)))
        .extracting(Product::id)
        .containsExactly(3L, 2L, 1L);
    assertThat(other.find(3)).isEqualTo(TABLE.get(3L));
    assertThat(other.findAll(List.of(1L, 2L))).hasSize(2);
    assertThat(other.byId("x", new TreeSet<>(Set.of(1L, 4L)))).containsOnlyKeys(1L, 4L);
    assertThat(other.stream(List.of(5L, 4L)).map(Product::id).collectList().block())
        .containsExactly(5L, 4L);
    assertThat(QUERIES).containsExactly(2L, List.of(3L, 99L, 1L), List.of(4L), List.of(5L));
  }

  @Test
  void anyNumberOfIdsTakesOneTripAndTheirEvictionTwo() {
    List<Long> ids = insert(100, 299, "b");
    catalog.findAll(ids.subList(0, 50));
    catalog.findAll(ids.subList(0, 50));

    assertThat(network.roundTrips(() -> catalog.findAll(ids))).isOne();
    assertThat(other.findAll(ids)).hasSize(200);
    assertThat(network.roundTrips(() -> assertThat(catalog.findAll(ids)).hasSize(200))).isOne();
    assertThat(QUERIES).hasSize(2);

    catalog.deleteAll(ids.subList(0, 1));
    assertThat(network.roundTrips(() -> catalog.deleteAll(ids.subList(1, 199)))).isEqualTo(2);
    assertThat(other.findAll(ids)).extracting(Product::id).containsExactly(299L);
  }

  static class Racing {
    @Cacheable(cacheNames = "products", key = "#p0")
    @CacheEach
    public Map<Long, String> load(List<Long> ids, Runnable meanwhile) {
      meanwhile.run();
      return ids.stream().collect(Collectors.toMap(id -> id, id -> "old"));
    }
  }

  @Test
  void anIdThatChangesDuringTheLoadIsNotStored() {
    try (var app = Apps.plain(redis.url(), Racing.class)) {
      app.getBean(Racing.class).load(List.of(31L, 32L), () -> other.deleteAll(List.of(31L)));
      assertThat(List.of(31L, 32L))
          .extracting(id -> Apps.cached(there, "products", id))
          .containsExactly(null, "old");
    }
  }

  @Test
  void aLifeIsFixedOrComesFromTheResult() {
    TABLE.put(41L, new Product(41, "c", Instant.now().plusSeconds(7200)));
    TABLE.put(42L, new Product(42, "c", Instant.now().minusSeconds(1)));
    catalog.featured(41);
    catalog.offer(41);
    catalog.offer(42);
    catalog.announce(new Product(43, "c", null));
    assertThat(Apps.ttl(redis.get(), "featured", "41")).isBetween(500L, 600L);
    assertThat(Apps.ttl(redis.get(), "offers", "41")).isBetween(7100L, 7200L);
    assertThat(Apps.cached(there, "offers", 42L)).isNull();
    assertThat(Apps.ttl(redis.get(), "offers", "43")).isBetween(20L, 120L);

    catalog.announce(new Product(41, "c", Instant.EPOCH));
    assertThat(Apps.cached(there, "offers", 41L)).isNull();
  }

  @Test
  void aLifeThatCannotBeComputedCostsOnlyTheEntry() {
    try (Logs logs = new Logs()) {
      assertThat(catalog.offer(98)).isNull();
      assertThat(catalog.offer(98)).isNull();
      assertThat(QUERIES).hasSize(2);
      assertThat(logs.lines).singleElement().asString().contains("Catalog.offer", "@CacheTtl");
    }
  }

  @Test
  void aTagEvictsFromEachCacheAndLeavesTheRest() {
    insert(51, 52, "tea");
    insert(53, 53, "coffee");
    insert(54, 54, "cocoa");
    List.of("tea", "coffee", "cocoa").forEach(catalog::page);
    catalog.teaser(51, () -> "old");
    catalog.teaser(52, () -> "old");
    QUERIES.clear();

    other.save(new Product(51, "coffee", null));

    assertThat(catalog.page("tea")).extracting(Product::id).containsExactly(52L);
    assertThat(catalog.page("coffee")).extracting(Product::id).containsOnly(51L, 53L);
    catalog.page("cocoa");
    assertThat(QUERIES).containsExactly("tea", "coffee");
    assertThat(catalog.teaser(51, () -> "new")).isEqualTo("new");
    assertThat(catalog.teaser(52, () -> "ran")).isEqualTo("old");
  }

  @Test
  void aTagVoidsALoadThatTurnsOutToHaveIt() {
    catalog.teaser(
        61,
        () -> {
          other.save(new Product(61, "d", null));
          return "old";
        });
    assertThat(catalog.teaser(61, () -> "new")).isEqualTo("new");
  }

  static class NoIds {
    @Cacheable("products")
    @CacheEach
    public List<Product> wrong(List<Long> ids) {
      return List.of();
    }
  }

  static class NoUnit {
    @Cacheable("products")
    @CacheTtl("600")
    public String wrong(long id) {
      return "";
    }
  }

  @Test
  void aMistakeStopsStartUpAndNamesTheMethod() {
    assertThatThrownBy(() -> Apps.plain(redis.url(), NoIds.class))
        .hasMessageContainingAll("NoIds.wrong", "#result.id");
    assertThatThrownBy(() -> Apps.plain(redis.url(), NoUnit.class))
        .hasMessageContainingAll("NoUnit.wrong", "unit");
  }
}
