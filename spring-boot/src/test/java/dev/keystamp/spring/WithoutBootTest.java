package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;

/** Runs the manual's configuration for Spring without Boot. */
class WithoutBootTest {
  @EnableCaching
  static class Beans {
    @Bean
    CacheManager cacheManager(javax.cache.CacheManager keystamp) {
      return new KeystampSpringCacheManager(keystamp);
    }
  }

  static class Counter {
    private final AtomicInteger calls = new AtomicInteger();

    @Cacheable("counts")
    public int next(String key) {
      return calls.incrementAndGet();
    }
  }

  @Test
  void oneBeanCachesAMethodInRedis() {
    try (RedisServer server = RedisServer.start();
        var redis = server.client();
        var context = new AnnotationConfigApplicationContext()) {
      context.registerBean(
          "keystamp",
          javax.cache.CacheManager.class,
          () ->
              new KeystampCachingProvider()
                  .getCacheManager(URI.create(server.url()), null, Apps.patient()));
      context.register(Beans.class, Counter.class);
      context.refresh();
      Counter counter = context.getBean(Counter.class);

      assertThat(counter.next("tea")).isOne();
      assertThat(counter.next("tea")).isOne();
      assertThat(redis.keys("*:counts:*:tea")).hasSize(1);
    }
  }
}
