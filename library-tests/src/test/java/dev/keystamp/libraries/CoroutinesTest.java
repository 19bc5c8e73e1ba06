package dev.keystamp.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.spring.KeystampSpringCacheManager;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** Spring's annotations on Kotlin's {@code suspend} functions. */
class CoroutinesTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @EnableCaching(proxyTargetClass = true)
  static class Caching {}

  @Test
  void theyAreCachedAndNeverWaitForRedisOnTheirThread() {
    Properties patient = new Properties();
    patient.setProperty("keystamp.timeout", "30s");
    try (FaultProxy network = FaultProxy.start(redis.get());
        KeystampCacheManager manager =
            new KeystampCachingProvider()
                .getCacheManager(URI.create(network.url()), null, patient);
        AnnotationConfigApplicationContext app = new AnnotationConfigApplicationContext()) {
      app.registerBean(
          KeystampSpringCacheManager.class, () -> new KeystampSpringCacheManager(manager));
      app.register(Caching.class, Feeds.class);
      app.refresh();
      FeedsCaller feeds = new FeedsCaller(app.getBean(Feeds.class));
      assertThat(feeds.find(3, "old").join()).isEqualTo("old");

      network.stall();
      List<CompletableFuture<?>> pending =
          List.of(feeds.find(1, "row"), feeds.findOnce(2, "row"), feeds.delete(3));
      assertThat(pending).noneMatch(CompletableFuture::isDone);
      network.heal();
      pending.forEach(CompletableFuture::join);

      assertThat(Stream.of(1, 2, 3).map(id -> feeds.find(id, "ran").join()))
          .containsExactly("row", "row", "ran");
    }
  }
}
