package dev.keystamp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.ServiceProfile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.LongStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The command takes a cache's layout from Redis, whatever its own settings say. */
class LayoutsTest extends Application {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @TempDir Path folder;

  @Override
  RedisDeployment deployment() {
    return redis.get();
  }

  private static CacheManager behindProxy(String url) {
    Properties settings = new Properties();
    settings.setProperty("keystamp.sharded-proxy", "true");
    return new KeystampCachingProvider().getCacheManager(URI.create(url), null, settings);
  }

  @Test
  void readsEachCachesNumberOfPartitions() {
    try (CacheManager other = behindProxy(redis.url())) {
      Cache<Object, Object> spread = other.createCache("spread", new KeystampConfiguration<>());
      LongStream.range(0, 50).forEach(key -> spread.put(key, "v"));
      cache("whole").put(1L, "v");

      for (String setting : new String[] {"-Dsharded-proxy=true", "-Dsharded-proxy=false"}) {
        assertThat(keystamp("list", "--json", setting).exits(0).column("entries"))
            .containsExactly("50", "1");
        keystamp("show", "misspelt", "1", setting).exits(1);
      }
      keystamp("evict", "spread", "7", "8").exits(0);

      assertThat(spread).hasSize(48);
      assertThat(keysInRedis("*misspelt*")).isZero();
    }
  }

  @Test
  void aScriptForAnotherLayoutIsAnErrorAndRemovesNothing() throws IOException {
    cache("prices").put(1L, "v");
    try (NodeService node = new NodeService(redis.url(), "prices", folder)) {
      manager.destroyCache("prices");
      try (CacheManager other = behindProxy(redis.url())) {
        Cache<Object, Object> spread = other.createCache("prices", new KeystampConfiguration<>());
        spread.put(1L, "v");

        assertThat(node.invalidate("long", 1)).contains("Export the script again");
        assertThat(spread).hasSize(1);
      }
    }
  }

  @Test
  void theScriptFindsKeysWithBracesWhereTheyAreSpeltOtherwise() throws IOException {
    try (ImitatedService service =
            ImitatedService.over(
                RedisServer.start(), ServiceProfile.REDIS_SOFTWARE.restrictions());
        CacheManager other = behindProxy(service.url())) {
      Cache<Object, Object> pages = other.createCache("pages", new KeystampConfiguration<>());
      pages.put("/users/{id}", "v");
      pages.put("/users", "v");
      try (NodeService node = new NodeService(service.url(), "pages", folder)) {
        assertThat(node.invalidate("string", "/users/{id}")).isEqualTo("waited 0");
      }
      assertThat(pages).extracting(Cache.Entry::getKey).containsExactly("/users");
    }
  }
}
