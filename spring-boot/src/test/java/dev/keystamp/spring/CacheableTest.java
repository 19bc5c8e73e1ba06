package dev.keystamp.spring;

import static dev.keystamp.spring.Apps.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import reactor.core.publisher.Mono;

/** The cache manager without Boot. A method's body is where another client's write is forced in. */
class CacheableTest implements AnnotationsContract {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static ConfigurableApplicationContext here;
  private static ConfigurableApplicationContext there;

  @BeforeAll
  static void start() {
    here = Apps.plain(redis.url(), Shop.class);
    there = Apps.plain(redis.url(), Shop.class);
  }

  @AfterAll
  static void stop() {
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

  private static Cache cache(String name) {
    return here.getBean(CacheManager.class).getCache(name);
  }

  private static String cached(String name, Object key) {
    return there.getBean(CacheManager.class).getCache(name).get(key, String.class);
  }

  private static Supplier<String> overtakenBy(Runnable write) {
    return () -> {
      write.run();
      return "old";
    };
  }

  @Test
  void aSlowReaderStoresNothingAfterAnEvictionOrAClear() {
    assertThat(shop().find(1L, overtakenBy(() -> other().delete(1L)))).isEqualTo("old");
    assertThat(cached("items", 1L)).isNull();
    shop().find(2L, overtakenBy(other()::deleteAll));
    assertThat(cached("items", 2L)).isNull();
    shop().result(3L, overtakenBy(() -> other().remove(3L)));
    assertThat(cached("items", 3L)).isNull();
  }

  @Test
  void aSlowReaderLeavesANewerValue() {
    shop().find(1L, overtakenBy(() -> other().save(1L, "new")));
    assertThat(cached("items", 1L)).isEqualTo("new");
  }

  @Test
  void aNestedCallForTheSameKeyHasItsOwnToken() {
    shop()
        .find(
            1L,
            overtakenBy(
                () -> {
                  other().delete(1L);
                  shop().find(1L, () -> "new");
                }));
    assertThat(cached("items", 1L)).isEqualTo("new");
  }

  @Test
  void aWriteFromInsideTheMethodIsAWrite() {
    shop().find(1L, overtakenBy(() -> shop().save(1L, "annotated")));
    shop().find(2L, overtakenBy(() -> cache("items").put(2L, "direct")));
    assertThat(cached("items", 1L)).isEqualTo("annotated");
    assertThat(cached("items", 2L)).isEqualTo("direct");
  }

  @Test
  void aPutAfterAnAbandonedMissReplaces() {
    assertThatThrownBy(
            () ->
                shop()
                    .find(
                        1L,
                        () -> {
                          throw new IllegalStateException("no row");
                        }))
        .hasMessage("no row");
    shop().findUnlessDraft(2L, () -> "draft");
    Cache direct = cache("items");
    assertThat(direct.get(3L)).isNull();
    List.of(1L, 2L, 3L).forEach(id -> other().find(id, () -> "old"));

    shop().save(1L, "new");
    cache("items").put(2L, "new");
    direct.put(3L, "new");
    assertThat(List.of(1L, 2L, 3L)).extracting(id -> cached("items", id)).containsOnly("new");
  }

  @Test
  void aDirectMissInsideACachedMethodIsNotTheAnnotations() {
    Cache direct = cache("copies");
    shop()
        .find(
            1L,
            () -> {
              direct.get(1L);
              there.getBean(CacheManager.class).getCache("copies").put(1L, "old");
              direct.put(1L, "new");
              return "row";
            });
    assertThat(cached("copies", 1L)).isEqualTo("new");
  }

  @Test
  void eachCacheOfAMethodHasItsOwnToken() {
    shop().findInBoth(1L, overtakenBy(() -> other().delete(1L)));
    assertThat(cached("items", 1L)).isNull();
    assertThat(cached("copies", 1L)).isEqualTo("old");
    shop().findAndCopy(2L, overtakenBy(() -> other().delete(2L)));
    assertThat(cached("items", 2L)).isNull();
    assertThat(cached("copies", 2L)).isEqualTo("old");
  }

  @Test
  void futuresKeepTheirTokensOnAnyThread() {
    CompletableFuture<String> slow = new CompletableFuture<>();
    CompletableFuture<String> fresh = new CompletableFuture<>();
    CompletableFuture<String> first = shop().findLater(1L, () -> slow);
    other().delete(1L);
    CompletableFuture<String> second = shop().findLater(1L, () -> fresh);

    await(Apps.inBackground(() -> slow.complete("old")));
    assertThat(await(first)).isEqualTo("old");
    assertThat(cached("items", 1L)).isNull();
    await(Apps.inBackground(() -> fresh.complete("new")));
    assertThat(await(second)).isEqualTo("new");
    assertThat(await(other().findLater(1L, () -> completedFuture("ran")))).isEqualTo("new");
  }

  @Test
  void aFutureOfNullIsCachedAndAFailedOneIsNot() {
    await(shop().findLater(1L, () -> completedFuture(null)));
    assertThat(await(other().findLater(1L, () -> completedFuture("ran")))).isNull();
    assertThat(await(other().findLaterOnce(1L, () -> completedFuture("ran")))).isNull();
    Exception failure = new java.io.IOException("no row");
    Supplier<CompletableFuture<String>> failing = () -> CompletableFuture.failedFuture(failure);
    assertThatThrownBy(shop().findLater(2L, failing)::get).cause().isSameAs(failure);
    assertThatThrownBy(shop().findLaterOnce(2L, failing)::get).cause().isSameAs(failure);
    assertThat(await(other().findLaterOnce(2L, () -> completedFuture("next")))).isEqualTo("next");
  }

  @Test
  void syncFuturesLoadOnceAndHoldUpNoCaller() {
    AtomicInteger loads = new AtomicInteger();
    CompletableFuture<String> row = new CompletableFuture<>();
    Supplier<CompletableFuture<String>> load =
        () -> {
          loads.incrementAndGet();
          return row;
        };
    List<CompletableFuture<String>> calls =
        List.of(
            shop().findLaterOnce(1L, load),
            other().findLaterOnce(1L, load),
            shop().findLaterOnce(1L, load));
    Await.until("a load", () -> loads.get() > 0);
    assertThat(calls).noneMatch(CompletableFuture::isDone);
    row.complete("once");
    assertThat(calls).extracting(Apps::await).containsOnly("once");
    assertThat(loads).hasValue(1);
  }

  @Test
  void manySyncFuturesAtOnceEachKeepTheirToken() {
    CompletableFuture<String> row = new CompletableFuture<>();
    AtomicInteger loading = new AtomicInteger();
    List<CompletableFuture<String>> calls = new ArrayList<>();
    for (long id = 0; id < 300; id++) {
      calls.add(
          shop()
              .findLaterOnce(
                  id,
                  () -> {
                    loading.incrementAndGet();
                    return row;
                  }));
    }
    Await.until("all to load", () -> loading.get() == 300);
    other().delete(299L);
    row.complete("row");
    assertThat(calls).extracting(Apps::await).containsOnly("row");
    assertThat(cached("items", 298L)).isEqualTo("row");
    assertThat(cached("items", 299L)).isNull();
  }

  @Test
  void aMonoThatIsSubscribedAgainIsStillALoad() {
    Mono<String> call = shop().findMono(1L, Mono.just("old"));
    assertThat(call.block()).isEqualTo("old");
    assertThat(other().findMono(1L, Mono.just("ran")).block()).isEqualTo("old");
    other().save(1L, "new");
    call.block();
    assertThat(cached("items", 1L)).isEqualTo("new");
  }

  @Test
  void aHitIsOnePlainRead() {
    shop().find(1L, () -> "row");
    assertThat(cached("items", 1L)).isEqualTo("row");
    assertThat(Apps.commandsOf(redis.get(), () -> shop().find(1L, () -> "ran")))
        .containsExactly("mget=1");
    assertThat(
            Apps.commandsOf(
                redis.get(),
                () -> await(Apps.inBackground(() -> shop().findOnce(1L, () -> "ran")))))
        .containsExactly("mget=1");
  }

  @Test
  void everyEntryEnds() throws Exception {
    shop().find("loaded", () -> "row");
    shop().findOnce("synced", () -> "row");
    shop().save("saved", "row");
    shop().save("saved", "again");
    cache("items").putIfAbsent("absent", "row");
    assertThat(List.of("loaded", "synced", "saved", "absent"))
        .allSatisfy(key -> assertThat(Apps.ttl(redis.get(), "items", key)).isBetween(3500L, 3600L));
  }

  @Test
  void aValueThatCannotBeStoredTakesTheOldOneWithIt() {
    shop().save(1L, "old");
    assertThat(shop().save(1L, new Thread())).isNotNull();
    assertThat(cached("items", 1L)).isNull();
  }

  @Test
  void theDirectMethodsKeepSpringsContract() {
    Cache items = cache("items");
    assertThat(items)
        .isEqualTo(cache("items"))
        .hasSameHashCodeAs(cache("items"))
        .isNotEqualTo(cache("copies"));
    assertThat(items.putIfAbsent(1L, null)).isNull();
    assertThat(items.putIfAbsent(1L, "second").get()).isNull();
    assertThat(items.evictIfPresent(1L)).isTrue();
    assertThat(items.evictIfPresent(1L)).isFalse();
    items.put(1L, "text");
    assertThatThrownBy(() -> items.get(1L, Long.class)).isInstanceOf(IllegalStateException.class);
    assertThat(here.getBean(CacheManager.class).getCacheNames()).contains("items", "copies");
  }

  @Test
  void aDestroyedCacheComesBack() {
    there.getBean(CacheManager.class).getCache("passing").put(1L, "old");
    there.getBean(KeystampCacheManager.class).destroyCache("passing");
    assertThat(cached("passing", 1L)).isNull();
  }

  private static ConfigurableApplicationContext behind(CacheManager manager) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean(CacheManager.class, () -> manager, bean -> bean.setPrimary(true));
    context.registerBean(
        KeystampSpringCacheManager.class,
        () -> new KeystampSpringCacheManager(here.getBean(KeystampCacheManager.class)));
    context.register(Apps.Caching.class, Shop.class);
    context.refresh();
    return context;
  }

  @Test
  void aDecoratorKeepsTheLease() {
    try (var decorated =
        behind(new TransactionAwareCacheManagerProxy(here.getBean(CacheManager.class)))) {
      decorated.getBean(Shop.class).find(1L, overtakenBy(() -> other().save(1L, "new")));
      assertThat(cached("items", 1L)).isEqualTo("new");
    }
  }

  @Test
  void aCacheThatTheApplicationKeepsIsAsSafe() {
    SimpleCacheManager keeping = new SimpleCacheManager();
    keeping.setCaches(List.of(cache("items")));
    try (var context = behind(keeping)) {
      Shop kept = context.getBean(Shop.class);
      kept.find(3L, overtakenBy(() -> other().save(3L, "new")));
      assertThat(cached("items", 3L)).isEqualTo("new");

      kept.findUnlessDraft(1L, () -> "draft");
      other().find(1L, () -> "old");
      kept.save(1L, "new");
      assertThat(cached("items", 1L)).isNotEqualTo("old");

      kept.findUnlessDraft(2L, () -> "draft");
      other().find(2L, () -> "old");
      other().find(1L, () -> "old");
      kept.save(1L, "new");
      kept.save(2L, "new");
      assertThat(List.of(1L, 2L)).extracting(id -> cached("items", id)).containsOnly("new");
    }
  }
}
