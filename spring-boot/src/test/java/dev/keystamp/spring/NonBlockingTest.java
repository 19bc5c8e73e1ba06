package dev.keystamp.spring;

import static dev.keystamp.spring.Apps.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Futures, publishers and {@code suspend} functions, under the aspects that applications have. */
class NonBlockingTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static FaultProxy network;
  private static ConfigurableApplicationContext app;
  private static Feeds feeds;

  static class Feeds {
    @Cacheable(cacheNames = "feeds", key = "#p0")
    public Mono<String> one(Object id, Mono<String> row) {
      return row;
    }

    @Cacheable(cacheNames = "feeds", key = "#p0", sync = true)
    public Mono<String> oneOnce(Object id, Mono<String> row) {
      return row;
    }

    @Cacheable(cacheNames = "feeds", key = "#p0", sync = true)
    public CompletableFuture<String> laterOnce(Object id, String row) {
      return completedFuture(row);
    }

    @Cacheable(cacheNames = "feeds", key = "#p0")
    public Flux<String> many(Object id, Flux<String> rows) {
      return rows;
    }

    @CachePut(cacheNames = "feeds", key = "#p0")
    public Mono<String> save(Object id, String row) {
      return Mono.just(row);
    }

    @CacheEvict(cacheNames = "feeds", key = "#p0")
    public Mono<Void> delete(Object id, Mono<Void> work) {
      return work;
    }
  }

  /** Both kinds look for the invocation on their thread. */
  @Aspect
  @EnableAspectJAutoProxy
  static class Audit {
    static final AtomicInteger CALLS = new AtomicInteger();

    @Before("execution(* *Once(..))")
    public void count() {
      CALLS.incrementAndGet();
    }

    @Around(value = "@annotation(cacheable)", argNames = "call,cacheable")
    public Object bind(ProceedingJoinPoint call, Cacheable cacheable) throws Throwable {
      return call.proceed();
    }
  }

  @BeforeAll
  static void start() {
    network = FaultProxy.start(redis.get());
    app = Apps.plain(network.url(), Feeds.class, Audit.class);
    feeds = app.getBean(Feeds.class);
  }

  @AfterAll
  static void stop() {
    app.close();
    network.close();
  }

  @Test
  void noCallWaitsForRedisOnItsThread() {
    List<Supplier<Mono<?>>> calls =
        List.of(
            () -> feeds.one("a", Mono.just("row")),
            () -> feeds.oneOnce("b", Mono.just("row")),
            () -> Mono.fromFuture(feeds.laterOnce("c", "row")),
            () -> feeds.many("d", Flux.just("row")).single(),
            () -> feeds.save("e", "row"),
            () -> feeds.delete("f", Mono.empty()).thenReturn("row"));
    List<CompletableFuture<?>> pending = new ArrayList<>();
    network.stall();
    try {
      calls.forEach(call -> pending.add(call.get().toFuture()));
      assertThat(pending).noneMatch(CompletableFuture::isDone);
    } finally {
      network.heal();
    }
    assertThat(pending).extracting(each -> (Object) await(each)).containsOnly("row");
    assertThat(List.of("a", "b", "c", "e"))
        .extracting(id -> Apps.cached(app, "feeds", id))
        .containsOnly("row");
  }

  @Test
  void theThreadThatEndsALoadDoesNotWaitForRedis() {
    Sinks.One<String> row = Sinks.one();
    CompletableFuture<String> call = feeds.one("late", row.asMono()).toFuture();
    Await.until("the method to run", () -> row.currentSubscriberCount() > 0);
    network.stall();
    try {
      row.tryEmitValue("row");
      assertThat(await(call)).isEqualTo("row");
    } finally {
      network.heal();
    }
    assertThat(Apps.cached(app, "feeds", "late")).isEqualTo("row");
  }

  @Test
  void syncWorksUnderAspects() {
    int before = Audit.CALLS.get();
    assertThat(feeds.oneOnce(1L, Mono.just("row")).block()).isEqualTo("row");
    assertThat(await(feeds.laterOnce(2L, "row"))).isEqualTo("row");
    assertThat(Audit.CALLS).hasValue(before + 2);
    assertThat(await(feeds.laterOnce(1L, "ran"))).isEqualTo("row");
  }

  @Test
  void aStreamIsCachedOnlyWhenItIsWhole() {
    Flux<String> broken = Flux.just("a").concatWith(Flux.error(new IOException("broken")));
    assertThatThrownBy(() -> feeds.many(3L, broken).blockLast()).hasRootCauseMessage("broken");
    assertThat(feeds.many(3L, Flux.just("a").concatWith(Flux.never())).blockFirst()).isEqualTo("a");
    assertThat(feeds.many(3L, Flux.just("b", "c")).collectList().block()).containsExactly("b", "c");
    assertThat(feeds.many(3L, Flux.just("ran")).collectList().block()).containsExactly("b", "c");
  }

  @Test
  void anEmptyMonoIsCached() {
    assertThat(feeds.one(4L, Mono.empty()).block()).isNull();
    assertThat(feeds.one(4L, Mono.just("ran")).block()).isNull();
  }

  @Test
  void aCancelledLoadLetsTheNextCallerLoad() {
    Sinks.One<String> never = Sinks.one();
    Disposable first = feeds.oneOnce(5L, never.asMono()).subscribe();
    Await.until("the method to run", () -> never.currentSubscriberCount() > 0);
    CompletableFuture<String> second = feeds.oneOnce(5L, Mono.just("second")).toFuture();
    first.dispose();
    assertThat(await(second)).isEqualTo("second");
    assertThat(Apps.cached(app, "feeds", 5L)).isEqualTo("second");
  }

  @Test
  void anEvictionHoldsItsKeyWhileThePublisherRuns() {
    feeds.save(6L, "old").block();
    Mono<Void> work =
        feeds
            .one(6L, Mono.just("meanwhile"))
            .doOnNext(read -> assertThat(read).isEqualTo("meanwhile"))
            .then();
    feeds.delete(6L, work).block();
    assertThat(Apps.cached(app, "feeds", 6L)).isNull();
  }
}
