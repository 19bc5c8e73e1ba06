package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.ehcache.config.builders.CacheConfigurationBuilder;
import org.ehcache.config.builders.ExpiryPolicyBuilder;
import org.ehcache.config.builders.ResourcePoolsBuilder;
import org.ehcache.jsr107.Eh107Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager.RedisCacheManagerBuilder;
import org.springframework.util.ClassUtils;

/** An application keeps what it had configured for another cache, or does not start. */
class TakeOverTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @BeforeEach
  void empty() {
    redis.get().flushAll();
  }

  private static ConfigurableApplicationContext start(List<Object> beans, String... properties) {
    return Apps.lean(
        beans,
        Stream.concat(Stream.of("keystamp.url=" + redis.url(), Apps.PATIENT), Stream.of(properties))
            .toArray(String[]::new));
  }

  /** One of Boot's customizers, whose package depends on its line. */
  @SuppressWarnings("unchecked")
  static <T> Object customizer(String name, Consumer<T> body) {
    return Apps.implement(
        Apps.bootType("autoconfigure.cache." + name, "cache.autoconfigure." + name),
        Map.of("customize", (Consumer<Object>) argument -> body.accept((T) argument)));
  }

  /** The whole minutes that entries of the caches "items" and "copies" get. */
  private static List<Long> minutes(List<Object> beans, String... properties) {
    redis.get().flushAll();
    try (var app = start(beans, properties)) {
      app.getBean(Shop.class).findInBoth("key", () -> "row");
      return Stream.of("items", "copies")
          .map(cache -> (Apps.ttl(redis.get(), cache, "key") + 59) / 60)
          .toList();
    }
  }

  private static RedisCacheConfiguration living(int minutes) {
    return RedisCacheConfiguration.defaultCacheConfig().entryTtl(Duration.ofMinutes(minutes));
  }

  @Test
  void keyPrefixesKeepApplicationsApart() {
    try (var dev = start(List.of(), "spring.cache.redis.key-prefix=dev:");
        var test = start(List.of(living(5).prefixCacheNameWith("test:")))) {
      dev.getBean(Shop.class).find(1L, () -> "dev");
      assertThat(test.getBean(Shop.class).find(1L, () -> "test")).isEqualTo("test");
      assertThat(dev.getBean(Shop.class).find(1L, () -> "ran")).isEqualTo("dev");
      Set<String> keys = redis.get().call(client -> client.keys("*"));
      assertThat(keys).allMatch(key -> key.startsWith("dev:") || key.startsWith("test:"));
    }
  }

  @Test
  void livesComeFromRedisCacheManagersConfiguration() {
    String property = "spring.cache.redis.time-to-live=120000";
    Object builder =
        customizer(
            "RedisCacheManagerBuilderCustomizer",
            (RedisCacheManagerBuilder it) -> it.withCacheConfiguration("copies", living(7)));
    assertThat(minutes(List.of(), property)).containsExactly(2L, 2L);
    assertThat(minutes(List.of(builder), property)).containsExactly(2L, 7L);
    assertThat(minutes(List.of(living(5), builder), property)).containsExactly(5L, 7L);
    assertThat(minutes(List.of(living(5), builder), "keystamp.cache.copies.tti=9m"))
        .containsExactly(5L, 9L);
  }

  @Test
  void livesComeFromJCacheCustomizersAlsoInEhcachesTerms() {
    Object customizer =
        customizer(
            "JCacheManagerCustomizer",
            (javax.cache.CacheManager manager) -> {
              manager.createCache(
                  "items",
                  new MutableConfiguration<>()
                      .setExpiryPolicyFactory(
                          CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.FIVE_MINUTES)));
              manager.createCache("copies", ehcache(Duration.ofMinutes(3)));
            });
    assertThat(minutes(List.of(customizer))).containsExactly(5L, 3L);
  }

  static javax.cache.configuration.Configuration<Object, Object> ehcache(Duration life) {
    return Eh107Configuration.fromEhcacheCacheConfiguration(
        CacheConfigurationBuilder.newCacheConfigurationBuilder(
                Object.class, Object.class, ResourcePoolsBuilder.heap(10))
            .withExpiry(ExpiryPolicyBuilder.timeToLiveExpiration(life))
            .build());
  }

  @Test
  void livesComeFromCaffeinesConfiguration() {
    assertThat(minutes(List.of(), "spring.cache.caffeine.spec=maximumSize=9,expireAfterWrite=4m"))
        .containsExactly(4L, 4L);
    assertThat(minutes(List.of(Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(6)))))
        .containsExactly(6L, 6L);
  }

  @Test
  void nullIsNotCachedWhereThatWasTurnedOff() throws Exception {
    try (var app = start(List.of(), "spring.cache.redis.cache-null-values=false")) {
      Shop shop = app.getBean(Shop.class);
      assertThat(shop.<String>find(1L, () -> null)).isNull();
      assertThat(shop.<String>findOnce(1L, () -> null)).isNull();
      assertThat(shop.find(1L, () -> "row")).isEqualTo("row");
      shop.save(1L, null);
      assertThat(shop.find(1L, () -> "again")).isEqualTo("again");
    }
  }

  @Test
  void whatCannotBeKeptStopsStartUpWithTheLineToChange() {
    assertThatThrownBy(() -> start(List.of(), "spring.cache.jcache.config=classpath:ehcache.xml"))
        .hasMessageContainingAll("ehcache.xml", "keystamp.cache.<name>.ttl");
    assertThatThrownBy(
            () ->
                start(
                    List.of(),
                    "spring.cache.jcache.provider=org.ehcache.jsr107.EhcacheCachingProvider"))
        .hasMessageContaining("Remove spring.cache.jcache.provider");
    assertThatThrownBy(() -> start(List.of(living(1).entryTtl((key, value) -> Duration.ZERO))))
        .hasMessageContaining("@CacheTtl");
    assertThatThrownBy(() -> start(List.of(living(1).computePrefixWith(name -> "tenant" + name))))
        .hasMessageContaining("keystamp.prefix");
  }

  /** Boot pools the application's own Lettuce connections whenever it finds this class. */
  @Test
  void theStarterBringsNoConnectionPool() {
    assertThat(ClassUtils.isPresent("org.apache.commons.pool2.ObjectPool", null)).isFalse();
  }
}
