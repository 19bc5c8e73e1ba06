package dev.keystamp.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.TestCertificates;
import java.net.URI;
import java.nio.file.Path;
import java.util.Properties;
import java.util.Scanner;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the snippets of docs/reference/testing.md. */
class TestingPageTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @Test
  void storesAUser() {
    try (CacheManager manager =
        Caching.getCachingProvider().getCacheManager(URI.create(redis.url()), null)) {
      Cache<Long, String> users = manager.createCache("users", new KeystampConfiguration<>());
      users.put(7L, "ada");
      assertEquals("ada", users.get(7L));
    }
  }

  @Test
  void logsInOverTls() {
    try (TestCertificates certificates = TestCertificates.create("localhost", "127.0.0.1");
        RedisServer server =
            RedisServer.start(
                RedisOptions.defaults()
                    .password("admin-secret")
                    .user("app", "app-secret", "~app:*", "&app:*", "+@all")
                    .tls(certificates))) {
      String url = server.url("app", "app-secret"); // rediss://app:app-secret@127.0.0.1:<port>
      Path authority = certificates.caCertificate();
      Properties settings = new Properties();
      settings.setProperty("keystamp.prefix", "app");
      settings.setProperty("keystamp.tls.ca-file", authority.toString());
      KeystampCache<Long, String> cache = open(url, settings);
      try (CacheManager manager = cache.getCacheManager()) {
        cache.put(7L, "ada");
        assertEquals("ada", cache.get(7L));
      }
    }
  }

  @Test
  void pausesASecondJvmInItsLoad() {
    KeystampCache<Long, String> cache = open(redis.url(), new Properties());
    try (CacheManager manager = cache.getCacheManager()) {
      try (ChildJvm other = ChildJvm.start(Worker.class, redis.url())) {
        assertEquals("loading", other.ask("load 7"));
        other.pause(); // Like a long garbage collection.
        cache.remove(7L);
        other.resume();
        assertEquals("done", other.ask("finish"));
      }
      assertThat(cache.get(7L)).isNull();
    }
  }

  private static KeystampCache<Long, String> open(String url, Properties settings) {
    settings.setProperty("keystamp.timeout", "20s");
    return new KeystampCachingProvider()
        .getCacheManager(URI.create(url), null, settings)
        .createCache("names", new KeystampConfiguration<Long, String>());
  }

  public static final class Worker {
    public static void main(String[] args) {
      Scanner input = new Scanner(System.in);
      open(args[0], new Properties())
          .getOrLoad(
              Long.valueOf(input.nextLine().split(" ")[1]),
              key -> {
                System.out.println("loading");
                return input.nextLine();
              });
      System.out.println("done");
    }
  }
}
