package dev.keystamp.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisSentinels;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.TestCertificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ClientKillParams;

/** From a manager's settings to the server: TLS, credentials and waiting for replicas. */
class ConnectionsTest {
  private static final Row ROW = Row.settled(1, 1);

  @TempDir Path directory;

  @Test
  void aClusterOverTlsWithAClientCertificate() {
    try (TestCertificates certificates = TestCertificates.create("127.0.0.1");
        RedisCluster redis =
            RedisCluster.start(2, 0, LeastAcl.options(directory).mutualTls(certificates))) {
      String url = LeastAcl.login(redis.url());
      String authority = "tls.ca-file=" + certificates.caCertificate();
      String certificate = "tls.cert-file=" + certificates.clientCertificate();
      String key = "tls.key-file=" + certificates.clientKey();

      assertWorks(url, authority, certificate, key, "defaults.near.max-entries=10");
      assertRefused("TLS", url, certificate, key);
      assertRefused("TLS", url, authority);
    }
  }

  @Test
  void theHostNameIsVerifiedUnlessThatIsTurnedOff() {
    try (TestCertificates certificates = TestCertificates.create("other.example");
        RedisServer redis = RedisServer.start(RedisOptions.defaults().tls(certificates))) {
      String authority = "tls.ca-file=" + certificates.caCertificate();

      assertRefused("127.0.0.1", redis.url(), authority);
      assertWorks(redis.url(), authority, "tls.verify-host=false");
    }
  }

  @Test
  void sentinelsHaveALoginOfTheirOwn() {
    RedisOptions sentinelOptions =
        RedisOptions.defaults()
            .password("admin")
            .args("--user", "app-sentinel")
            .args(LeastAcl.rulesOf("app-sentinel").toArray(String[]::new));
    try (RedisSentinels redis =
        RedisSentinels.start(1, LeastAcl.options(directory), sentinelOptions)) {
      String url = LeastAcl.login(redis.url());
      String user = "sentinel.user=app-sentinel";
      assertRefused("WRONGPASS", url, user, "sentinel.password=" + LeastAcl.PASSWORD);

      try (KeystampCacheManager manager =
          Managers.open(url, user, "sentinel.password=other-secret", "defaults.on-outage=throw")) {
        KeystampCache<Integer, Row> cache = Managers.rows(manager, "rows");
        cache.put(1, ROW);

        // With no sentinel left, only INFO shows that the master still has its replica.
        RedisServer master = redis.master();
        master.call(admin -> admin.aclSetUser(LeastAcl.USER, "-info"));
        redis.sentinels().get(0).kill();
        Await.until("an outage", () -> catchThrowable(() -> cache.get(1)) != null);
        master.call(admin -> admin.aclSetUser(LeastAcl.USER, "+info"));
        Await.until("its end", () -> catchThrowable(() -> cache.get(1)) == null);
        assertThat(cache.get(1)).isEqualTo(ROW);
      }
    }
  }

  @Test
  void aPasswordFileRotates() throws IOException {
    Path file = Files.writeString(directory.resolve("password"), LeastAcl.PASSWORD + "\n");
    try (RedisServer redis = RedisServer.start(LeastAcl.options(directory));
        Jedis admin = redis.client();
        KeystampCacheManager manager =
            Managers.open(redis.url(), "user=" + LeastAcl.USER, "password-file=" + file)) {
      KeystampCache<Integer, Row> cache = Managers.rows(manager, "rows");
      cache.put(1, ROW);

      admin.aclSetUser(LeastAcl.USER, "resetpass", ">rotated");
      admin.clientKill(new ClientKillParams().user(LeastAcl.USER));
      assertThatThrownBy(() -> cache.get(1)).hasMessageContaining("WRONGPASS");

      Files.writeString(file, "rotated\n");
      Await.until("the next login", () -> catchThrowable(() -> cache.get(1)) == null);
      assertThat(cache.get(1)).isEqualTo(ROW);
    }
  }

  /** With no replica to confirm it, a manager's first write waits a quarter of the time-out. */
  @Test
  void everyKindOfWriteWaitsForReplicas() {
    List<Consumer<KeystampCache<Integer, Row>>> writes =
        List.of(
            cache -> cache.putAll(Map.of(1, ROW)),
            cache -> cache.remove(1),
            cache -> cache.invalidate(1),
            cache -> cache.removeAllBy(Row.BY_TEAM, 1),
            KeystampCache::removeAll,
            KeystampCache::clear);
    try (RedisServer redis = RedisServer.start()) {
      writes.parallelStream()
          .forEach(
              write -> {
                try (KeystampCacheManager manager = Managers.open(redis.url(), "wait-replicas=1")) {
                  KeystampCache<Integer, Row> cache = Managers.rows(manager, "rows");
                  cache.get(1);
                  long start = System.nanoTime();
                  write.accept(cache);
                  assertThat(System.nanoTime() - start).isGreaterThan(400_000_000L);
                }
              });
    }
  }

  private static void assertWorks(String url, String... settings) {
    try (KeystampCacheManager manager = Managers.open(url, settings)) {
      KeystampCache<Integer, Row> cache = Managers.rows(manager, "rows");
      cache.clear();
      cache.put(1, ROW);
      assertThat(cache.get(1)).isEqualTo(ROW);
    }
  }

  /** Even a read throws, since a wrong set-up is no outage. */
  private static void assertRefused(String words, String url, String... settings) {
    try (KeystampCacheManager manager = Managers.open(url, settings)) {
      assertThatThrownBy(() -> Managers.rows(manager, "rows").get(1))
          .isInstanceOf(CacheException.class)
          .hasMessageContaining(words)
          .hasMessageNotContaining(LeastAcl.PASSWORD);
    }
  }
}
