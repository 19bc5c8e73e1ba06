package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.domain.Limit;

/** Keys and results that are hard to cache, and a method whose eviction was forgotten. */
class NeverFailsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static ConfigurableApplicationContext app;
  private static Odd odd;

  static class WithoutEquals {}

  /** Each method answers with the number of its run. */
  static class Odd {
    private final AtomicInteger runs = new AtomicInteger();

    @Cacheable("any")
    public int by(Object argument) {
      return runs.incrementAndGet();
    }

    @Cacheable(cacheNames = "any", sync = true)
    public int onceBy(Object argument) {
      return runs.incrementAndGet();
    }

    @CachePut("any")
    public int put(Object argument) {
      return runs.incrementAndGet();
    }

    @CacheEvict("any")
    public int evict(Object argument) {
      return runs.incrementAndGet();
    }

    @Cacheable(cacheNames = "arrays", key = "#p0")
    public int byArray(long[] ids) {
      return runs.incrementAndGet();
    }

    @CacheEvict(cacheNames = "arrays", key = "#p0")
    public void evictArray(long[] ids) {}

    @Cacheable(cacheNames = "args", key = "#root.args")
    public int byArgs(String name, int page) {
      return runs.incrementAndGet();
    }

    @Cacheable("limited")
    public int limited(String name, Limit limit) {
      return runs.incrementAndGet();
    }

    @Cacheable("threads")
    public Thread unstorable(long id) {
      return new Thread();
    }
  }

  @BeforeAll
  static void start() {
    app = Apps.plain(redis.url(), Odd.class);
    odd = app.getBean(Odd.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void anArgumentWithoutEqualsRunsTheMethodAndIsWarnedOfOnce() {
    try (Logs logs = new Logs()) {
      WithoutEquals key = new WithoutEquals();
      assertThat(
              List.of(
                  odd.by(key),
                  odd.by(key),
                  odd.onceBy(key),
                  odd.put(key),
                  odd.evict(key),
                  odd.by(key)))
          .doesNotHaveDuplicates();
      assertThat(logs.lines).singleElement().asString().contains("WithoutEquals", "any");
    }
  }

  @Test
  void anArrayIsAKeyByItsContent() {
    int first = odd.byArray(new long[] {1, 2});
    assertThat(odd.byArray(new long[] {1, 2})).isEqualTo(first);
    assertThat(Apps.cached(app, "arrays", new long[] {1, 2})).isEqualTo(first);
    assertThat(odd.byArray(new long[] {2, 1})).isNotEqualTo(first);
    odd.evictArray(new long[] {1, 2});
    assertThat(odd.byArray(new long[] {1, 2})).isNotEqualTo(first);

    assertThat(odd.byArgs("a", 1)).isEqualTo(odd.byArgs("a", 1)).isNotEqualTo(odd.byArgs("a", 2));
  }

  @Test
  void noLimitIsAKeyLikeAnyLimit() {
    assertThat(odd.limited("a", Limit.unlimited()))
        .isEqualTo(odd.limited("a", Limit.unlimited()))
        .isNotEqualTo(odd.limited("a", Limit.of(5)));
    assertThat(odd.limited("a", Limit.of(5))).isEqualTo(odd.limited("a", Limit.of(5)));
  }

  @Test
  void aResultThatCannotBeStoredIsReturnedAndWarnedOfOnce() {
    try (Logs logs = new Logs()) {
      assertThat(odd.unstorable(1)).isNotNull().isNotSameAs(odd.unstorable(1));
      assertThat(logs.lines).singleElement().asString().contains("java.lang.Thread", "threads");
    }
  }
}
