package dev.keystamp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.ServiceProfile;
import java.net.URI;
import java.util.Properties;
import java.util.Set;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on a server that makes Keystamp spell keys in another way, or spread caches. */
class RentedServerTest extends Application {
  @RegisterExtension
  static final RedisExtension<ImitatedService> redis =
      RedisExtension.of(
          () -> ImitatedService.over(RedisServer.start(), ServiceProfile.STRICTEST.restrictions()));

  @Override
  RedisDeployment deployment() {
    return redis.get();
  }

  @ParameterizedTest
  @CsvSource({"1, /users/{id}", "500, sha256:"})
  void keysAreShownAndTakenAsTheApplicationWroteThem(int repeats, String shownIndexKey) {
    String key = "/users/{id}".repeat(repeats);
    KeystampCache<String, User> pages =
        manager.createCache("pages", new KeystampConfiguration<String, User>().addIndex(BY_TEAM));
    User user = new User("ada@example.org", key, null);
    pages.put(key, user);

    assertThat(keystamp("keys", "pages").exits(0).out().strip()).isEqualTo(key);
    assertThat(keystamp("show", "pages", key).exits(0).out())
        .containsPattern("team.*\\Q" + shownIndexKey);
    assertThat(keystamp("show", "pages", "-i", "team", key, "--json").exits(0).column("key"))
        .containsExactly(key);
    keystamp("evict", "pages", key).exits(0);
    assertThat(pages.get(key)).isNull();

    pages.put(key, user);
    keystamp("evict", "pages", "-i", "team", key).exits(0);
    assertThat(pages.get(key)).isNull();
  }

  @Test
  void behindAProxyEachCacheIsReadAsItWasStored() {
    cache("whole").put("a", 1);
    Properties settings = new Properties();
    settings.setProperty("keystamp.sharded-proxy", "true");
    try (CacheManager spreading =
        new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), null, settings)) {
      var spread = spreading.createCache("spread", new KeystampConfiguration<>());
      Set.of("a", "b", "c").forEach(key -> spread.put(key, 1));
    }
    String proxy = "-Dsharded-proxy=true";

    assertThat(keystamp("list", "--json", proxy).exits(0).column("entries"))
        .containsExactly("3", "1");
    keystamp("keys", "absent", proxy).exits(1);
    assertThat(redis.get().masters().get(0).<Set<String>>call(real -> real.keys("*absent*")))
        .isEmpty();
  }
}
