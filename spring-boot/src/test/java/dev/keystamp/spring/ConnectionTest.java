package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.TestCertificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.ClassUtils;

/** The starter reaches the Redis that Boot's own client would. */
class ConnectionTest {
  private static void cachesIn(
      RedisServer server, int database, List<Object> beans, String... properties) {
    try (var app =
        Apps.lean(
            beans,
            Stream.concat(Stream.of(Apps.PATIENT), Stream.of(properties)).toArray(String[]::new))) {
      app.getBean(Shop.class).find("key", () -> "row");
    }
    Set<String> keys =
        server.call(
            client -> {
              client.select(database);
              return client.keys("*items*key");
            });
    assertThat(keys).hasSize(1);
  }

  @Test
  void connectionDetailsBeatProperties() {
    try (RedisServer server = RedisServer.start(RedisOptions.defaults().password("p@ss/?%"))) {
      Class<?> type =
          Apps.bootType(
              "autoconfigure.data.redis.RedisConnectionDetails",
              "data.redis.autoconfigure.DataRedisConnectionDetails");
      Object standalone =
          Apps.implement(
              ClassUtils.resolveClassName(type.getName() + "$Standalone", null),
              Map.of("getHost", server.host(), "getPort", server.port(), "getDatabase", 3));
      Object details =
          Apps.implement(type, Map.of("getStandalone", standalone, "getPassword", "p@ss/?%"));
      cachesIn(
          server,
          3,
          List.of(details),
          "spring.data.redis.host=" + server.host(),
          "spring.data.redis.port=" + server.port(),
          "spring.data.redis.password=wrong");
    }
  }

  @Test
  void aMasterIsFoundAmongItsReplicas() {
    try (RedisServer master = RedisServer.start();
        RedisServer replica = RedisServer.start("--replicaof", master.host(), "" + master.port())) {
      cachesIn(
          master,
          0,
          List.of(),
          "spring.data.redis.host=" + replica.host(),
          "spring.data.redis.port=" + replica.port(),
          "spring.data.redis.masterreplica.nodes=" + replica.address() + "," + master.address());
    }
  }

  @Test
  void bundlesOfKeyStoresAndOfPemFilesAreUsed(@TempDir Path directory) throws Exception {
    try (TestCertificates certificates = TestCertificates.create("127.0.0.1");
        RedisServer server = RedisServer.start(RedisOptions.defaults().tls(certificates))) {
      KeyStore trusted = KeyStore.getInstance("PKCS12");
      trusted.load(null, null);
      Path file = directory.resolve("trust.p12");
      try (var in = Files.newInputStream(certificates.caCertificate());
          var out = Files.newOutputStream(file)) {
        trusted.setCertificateEntry(
            "ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
        trusted.store(out, "secret".toCharArray());
      }
      List<String> bundles = List.of("store", "pem");
      for (String bundle : bundles) {
        cachesIn(
            server,
            bundles.indexOf(bundle),
            List.of(),
            "spring.data.redis.url=redis://" + server.address() + "/" + bundles.indexOf(bundle),
            "spring.data.redis.ssl.bundle=" + bundle,
            "spring.ssl.bundle.jks.store.truststore.location=" + file.toUri(),
            "spring.ssl.bundle.jks.store.truststore.password=secret",
            "spring.ssl.bundle.pem.pem.truststore.certificate="
                + certificates.caCertificate().toUri());
      }
    }
  }
}
