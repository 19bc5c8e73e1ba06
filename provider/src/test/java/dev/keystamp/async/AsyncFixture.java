package dev.keystamp.async;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class AsyncFixture {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  /** Opened at the latest when the test ends. */
  final CountDownLatch gate = new CountDownLatch(1);

  KeystampCacheManager manager;

  @BeforeEach
  void connect() {
    manager = new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), null);
  }

  @AfterEach
  void disconnect() {
    gate.countDown();
    manager.close();
  }

  <V> KeystampCache<Long, V> cache() {
    return cache(new KeystampConfiguration<>());
  }

  <V> KeystampCache<Long, V> cache(KeystampConfiguration<Long, V> configuration) {
    return manager.createCache(UUID.randomUUID().toString(), configuration);
  }

  /** Says that it has begun, then waits at the gate. */
  <A, R> Function<A, R> gated(CountDownLatch begun, R result) {
    return argument -> {
      begun.countDown();
      await(gate);
      return result;
    };
  }

  static void await(CountDownLatch latch) {
    try {
      assertThat(latch.await(60, SECONDS)).as("the latch opened").isTrue();
    } catch (InterruptedException e) {
      throw new IllegalStateException("interrupted", e);
    }
  }

  static <T> T result(CompletionStage<T> stage) {
    return stage.toCompletableFuture().copy().orTimeout(20, SECONDS).join();
  }

  static Throwable failure(CompletionStage<?> stage) {
    return result(stage.handle((value, error) -> error));
  }
}
