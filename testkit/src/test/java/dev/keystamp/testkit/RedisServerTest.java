package dev.keystamp.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;

class RedisServerTest {
  @Test
  void restartsEmptyOnTheSamePortWithTheSameArguments() {
    try (RedisServer server = RedisServer.start("--maxmemory", "12345678")) {
      String url = server.url();
      server.call(client -> client.set("k", "v"));
      server.kill();
      assertThatThrownBy(() -> server.call(Jedis::ping))
          .isInstanceOf(JedisConnectionException.class);

      server.restart();

      try (Jedis client = new Jedis(URI.create(url))) {
        assertThat(client.dbSize()).isZero();
        assertThat(client.configGet("maxmemory")).containsValue("12345678");
      }
    }
  }

  @Test
  void answersNothingWhileFrozen() {
    try (RedisServer server = RedisServer.start();
        Jedis client = server.client()) {
      server.freeze();
      client.getConnection().setSoTimeout(100);
      assertThatThrownBy(() -> client.incr("n")).isInstanceOf(JedisConnectionException.class);
      server.thaw();
      assertThat(server.<String>call(Jedis::ping)).isEqualTo("PONG");
    }
  }

  @Test
  void closingRemovesTheProcessAndItsFiles() {
    RedisServer server = RedisServer.start();
    Path directory = Path.of(server.call(client -> client.configGet("dir")).get("dir"));
    server.freeze();
    server.close();
    server.close();
    assertThat(directory).doesNotExist();
    assertThatThrownBy(server::client).isInstanceOf(JedisConnectionException.class);
  }

  @Test
  void takesAnotherPortWhenItLosesTheRaceForOne() {
    try (RedisServer rival = RedisServer.start()) {
      AtomicInteger asked = new AtomicInteger();
      try (RedisServer server =
          RedisServer.start(
              RedisOptions.defaults(),
              List.of(),
              () -> asked.getAndIncrement() == 0 ? rival.port() : Loopback.freePort())) {
        assertThat(server.port()).isNotEqualTo(rival.port());
        assertThat(server.<String>call(Jedis::ping)).isEqualTo("PONG");
      }
    }
  }

  @Test
  void urlsCarryPasswordsWithAnyCharacters() {
    String password = "p@ss: w/rd+%";
    RedisOptions options =
        RedisOptions.defaults().password(password).user("app", "secret", "~app:*", "+@all");
    try (RedisServer server = RedisServer.start(options);
        Jedis app = new Jedis(URI.create(server.url("app", "secret")))) {
      assertThat(URI.create(server.url()).getUserInfo()).isEqualTo(":" + password);
      assertThat(server.<String>call(Jedis::aclWhoAmI)).isEqualTo("default");
      assertThat(app.set("app:k", "v")).isEqualTo("OK");
      assertThatThrownBy(() -> app.get("other")).isInstanceOf(JedisAccessControlException.class);
    }
  }

  @Test
  void servesMutualTls() throws Exception {
    try (TestCertificates certificates = TestCertificates.create("cache.test", "127.0.0.1");
        RedisServer server = RedisServer.start(RedisOptions.defaults().mutualTls(certificates));
        Jedis client = server.client()) {
      assertThat(server.url()).startsWith("rediss://");
      assertThat(client.configGet("tls-auth-clients")).containsValue("yes");
      assertThat(certificates.clientKey()).content().startsWith("-----BEGIN PRIVATE KEY-----");
      try (var pem = Files.newInputStream(certificates.serverCertificate())) {
        var certificate =
            (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(pem);
        assertThat(certificate.getSubjectAlternativeNames())
            .containsExactly(List.of(2, "cache.test"), List.of(7, "127.0.0.1"));
      }
    }
  }

  @Test
  void refusesABadHostName() {
    assertThatThrownBy(() -> TestCertificates.createRsa("a,b")).hasMessageContaining("a,b");
  }

  @Test
  void showsWhyAServerDidNotStart() {
    assertThatThrownBy(() -> RedisServer.start("--no-such-option", "1"))
        .hasMessageContaining("no-such-option");
  }

  @Test
  void findsValkeyOrTheChosenProgramAndOtherwiseSaysWhatToInstall(@TempDir Path bin)
      throws Exception {
    Map<String, String> onPath = Map.of("PATH", bin.toString());
    assertThatThrownBy(() -> Programs.redisServer(onPath))
        .hasMessageContainingAll("redis-server or valkey-server", "REDIS_SERVER_BIN");

    Path valkey = Files.createFile(bin.resolve("valkey-server"));
    assertThat(valkey.toFile().setExecutable(true)).isTrue();

    assertThat(Programs.redisServer(onPath)).isEqualTo(valkey.toString());
    assertThat(Programs.redisServer(Map.of("REDIS_SERVER_BIN", valkey.toString())))
        .isEqualTo(valkey.toString());
  }
}
