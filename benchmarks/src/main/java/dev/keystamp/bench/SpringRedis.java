package dev.keystamp.bench;

import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Spring's own Redis cache on Lettuce, with its defaults, except that writes wait for Redis. */
final class SpringRedis implements AutoCloseable {
  final RedisCacheManager manager;
  private final LettuceConnectionFactory connections;

  SpringRedis(RedisServer server) {
    connections = new LettuceConnectionFactory(server.host(), server.port());
    connections.start();
    manager =
        RedisCacheManager.builder(
                RedisCacheWriter.create(connections, writer -> writer.immediateWrites()))
            .cacheDefaults(
                RedisCacheConfiguration.defaultCacheConfig().entryTtl(Duration.ofHours(1)))
            .build();
  }

  @Override
  public void close() {
    connections.destroy();
  }
}
