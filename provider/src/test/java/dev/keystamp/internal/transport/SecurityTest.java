package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.address;
import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.count;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.KeyStoreFile;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.TestCertificates;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class SecurityTest {
  @AutoClose static final TestCertificates CERTIFICATES = TestCertificates.create("localhost");
  @AutoClose static final TestCertificates STRANGERS = TestCertificates.create("localhost");

  final AtomicReference<Login> login = new AtomicReference<>(new Login(null, null));

  private Transport transport(Address address, int database, Tls tls) {
    return Fixtures.open(
        0,
        setup -> {
          setup.addresses = List.of(address);
          setup.database = database;
          setup.login = login::get;
          setup.tls = tls;
        });
  }

  private static void assertMisconfigured(Transport transport, String words) {
    for (int i = 0; i < 3; i++) {
      assertThat(assertFails(RedisSetupException.class, () -> increment(transport, "app:k")))
          .hasMessageContaining(words)
          .hasMessageNotContaining("secret");
    }
    assertThat(transport.breakerOpen()).isFalse();
  }

  @Test
  void credentialsRotate() {
    RedisOptions options = RedisOptions.defaults().password("secret-0");
    try (RedisServer server = RedisServer.start(options);
        Transport transport = transport(address(server.port()), 0, null)) {
      assertMisconfigured(transport, "NOAUTH");
      login.set(new Login(null, "secret-wrong"));
      eventually(() -> assertMisconfigured(transport, "WRONGPASS"));
      assertFails(RedisSetupException.class, transport::clustered);

      server.call(client -> client.aclSetUser("one", "on", ">secret-1", "~*", "+@all"));
      login.set(new Login("one", "secret-1"));
      eventually(() -> get(transport, "app:k"));
      assertThat(increment(transport, "app:k")).isEqualTo(1);

      server.call(client -> client.aclDelUser("one"));
      server.call(client -> client.aclSetUser("two", "on", ">secret-2", "~*", "+@all"));
      assertMisconfigured(transport, "WRONGPASS");
      login.set(new Login("two", "secret-2"));
      eventually(() -> get(transport, "app:k"));
      assertThat(increment(transport, "app:k")).isEqualTo(2);
    }
  }

  @Test
  void aMissingPermissionIsAConfigurationErrorAlsoInsideAScript() {
    RedisOptions options =
        RedisOptions.defaults()
            .user("app", "secret", "~app:*", "&app:*", "+ping", "+eval", "+evalsha", "+subscribe");
    login.set(new Login("app", "secret"));
    try (RedisServer server = RedisServer.start(options);
        Transport transport = transport(address(server.port()), 0, null);
        Fixtures.Log log = new Fixtures.Log()) {
      assertFails(RedisSetupException.class, () -> get(transport, "app:k"));
      assertMisconfigured(transport, "script");
      server.call(client -> client.aclSetUser("app", "+incr"));
      assertThat(increment(transport, "app:k")).isEqualTo(1);

      Subscription denied = transport.subscribe(0, bytes("other"), message -> {});
      Subscription allowed = transport.subscribe(0, bytes("app:c"), message -> {});
      assertThat(allowed.awaitActive(Fixtures.PATIENT)).isTrue();
      eventually(() -> assertThat(log.linesWith("NOPERM")).hasSize(1));
      assertThat(denied.active()).isFalse();
      server.call(client -> client.aclSetUser("app", "&other"));
      assertThat(denied.awaitActive(Fixtures.PATIENT)).isTrue();
    }
  }

  @Test
  void theDatabaseIsSelectedOrRefused() {
    try (RedisServer server = RedisServer.start();
        Transport third = transport(address(server.port()), 3, null);
        Transport absent = transport(address(server.port()), 99, null)) {
      increment(third, "k");
      assertThat(count(server, "db3:keys=")).isEqualTo(1);
      assertMisconfigured(absent, "DB index");
    }
  }

  @Test
  void theServersCertificateAndNameAreVerified() throws Exception {
    try (RedisServer server = RedisServer.start(RedisOptions.defaults().tls(CERTIFICATES))) {
      Address named = new Address("localhost", server.port());
      Address unnamed = address(server.port());
      Path ca = CERTIFICATES.caCertificate();
      try (Transport right = transport(named, 0, Fixtures.pem(ca, null, null, true));
          Transport wrongName = transport(unnamed, 0, Fixtures.pem(ca, null, null, true));
          Transport anyName = transport(unnamed, 0, Fixtures.pem(ca, null, null, false));
          Transport wrongAuthority =
              transport(named, 0, Fixtures.pem(STRANGERS.caCertificate(), null, null, false));
          Transport noFile =
              transport(
                  named, 0, Fixtures.pem(ca.resolveSibling("absent.pem"), null, null, true))) {
        assertThat(increment(right, "k")).isEqualTo(1);
        assertThat(increment(anyName, "k")).isEqualTo(2);
        assertMisconfigured(wrongName, "TLS");
        assertMisconfigured(wrongAuthority, "TLS");
        assertMisconfigured(noFile, "absent.pem");

        String large = "x".repeat(300_000);
        set(server, large, large);
        assertThat(get(right, large).length()).isEqualTo(large.length());

        Fixtures.Inbox inbox = new Fixtures.Inbox();
        Subscription subscription = right.subscribe(0, bytes("c"), inbox);
        assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
        subscription.publish(bytes("c"), bytes("hello"));
        assertThat(inbox.next()).isEqualTo("hello");

        server.restart();
        assertThat(increment(right, "k")).isEqualTo(1);
        server.kill();
        assertFails(RedisUnavailableException.class, () -> get(right, "k"));
      }
    }
  }

  @Test
  void aClusterThatAnnouncesIpAddressesProvesTheNameThatWasGiven() {
    Tls tls = Fixtures.pem(CERTIFICATES.caCertificate(), null, null, true);
    try (TestCertificates ipOnly = TestCertificates.create("127.0.0.1");
        RedisCluster cluster = RedisCluster.start(2, 0, RedisOptions.defaults().tls(CERTIFICATES));
        RedisServer byIp = RedisServer.start(RedisOptions.defaults().tls(ipOnly));
        Transport named =
            transport(new Address("localhost", cluster.masters().get(0).port()), 0, tls);
        Transport misnamed =
            Fixtures.open(
                0,
                setup -> {
                  Address seed = new Address("cache.test", cluster.masters().get(0).port());
                  setup.addresses = List.of(seed);
                  setup.addressMap =
                      to -> to.equals(seed) ? new Address("localhost", to.port()) : to;
                  setup.tls = tls;
                });
        Transport withSeedName =
            Fixtures.open(
                0,
                setup -> {
                  setup.addresses =
                      List.of(address(byIp.port()), new Address("localhost", byIp.port()));
                  setup.tls = Fixtures.pem(ipOnly.caCertificate(), null, null, true);
                })) {
      assertThat(named.masters())
          .hasSize(2)
          .allMatch(slot -> named.masterOf(slot).startsWith("127."));
      named.masters().forEach(slot -> assertThat(named.identify(slot).cluster()).isTrue());

      // The seed is reached under the certificate's name, but that is not the name that was given.
      assertThat(misnamed.clustered()).isTrue();
      assertMisconfigured(misnamed, "TLS");

      assertThat(increment(withSeedName, "k")).isEqualTo(1);
    }
  }

  @Test
  void keyStoresOrAContextTakeThePlaceOfPemFiles(@TempDir Path directory) throws Exception {
    Path keys = directory.resolve("client.p12");
    Process export =
        new ProcessBuilder(
                "openssl",
                "pkcs12",
                "-export",
                "-passout",
                "pass:secret",
                "-in",
                CERTIFICATES.clientCertificate().toString(),
                "-inkey",
                CERTIFICATES.clientKey().toString(),
                "-out",
                keys.toString())
            .start();
    assertThat(export.waitFor()).isZero();
    Path trusted = directory.resolve("trusted.jks");
    KeyStore authorities = KeyStore.getInstance("JKS");
    authorities.load(null, null);
    try (InputStream pem = Files.newInputStream(CERTIFICATES.caCertificate());
        OutputStream file = Files.newOutputStream(trusted)) {
      authorities.setCertificateEntry(
          "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
      authorities.store(file, "secret".toCharArray());
    }
    KeyStoreFile trust = new KeyStoreFile(trusted, null);
    Function<String, Tls> stores =
        password -> new Tls(null, null, null, trust, new KeyStoreFile(keys, password), null, true);
    Tls context = new Tls(null, null, null, null, null, CERTIFICATES::clientContext, true);
    try (RedisServer server = RedisServer.start(RedisOptions.defaults().mutualTls(CERTIFICATES))) {
      Address named = new Address("localhost", server.port());
      try (Transport withStores = transport(named, 0, stores.apply("secret"));
          Transport wrongPassword = transport(named, 0, stores.apply("secret-wrong"));
          Transport withContext = transport(named, 0, context);
          Transport wrongName = transport(address(server.port()), 0, context)) {
        assertThat(increment(withStores, "k")).isEqualTo(1);
        assertThat(increment(withContext, "k")).isEqualTo(2);
        assertMisconfigured(wrongPassword, "password");
        assertMisconfigured(wrongName, "TLS");
      }
    }
  }

  @Test
  void theWrongSchemeForAPortIsNamed() {
    try (RedisServer plain = RedisServer.start();
        RedisServer secure = RedisServer.start(RedisOptions.defaults().tls(CERTIFICATES));
        Transport withoutTls = transport(address(secure.port()), 0, null);
        Transport withTls =
            Fixtures.open(
                plain.port(),
                setup -> {
                  setup.tls = Fixtures.pem(CERTIFICATES.caCertificate(), null, null, false);
                  setup.timeout = Fixtures.BRIEF;
                })) {
      assertThatThrownBy(withoutTls::clustered).hasMessageContaining("start with rediss://");
      assertThatThrownBy(withTls::clustered).hasMessageContaining("start with redis://");
    }
  }

  @Test
  void aTlsHandshakeThatIsCutOrStallsIsAnOutage() {
    Tls tls = Fixtures.pem(CERTIFICATES.caCertificate(), null, null, false);
    try (RedisServer server = RedisServer.start(RedisOptions.defaults().tls(CERTIFICATES));
        FaultProxy proxy = FaultProxy.start(server)) {
      for (Runnable fault : List.<Runnable>of(proxy::cut, proxy::blackHole)) {
        fault.run();
        try (Transport transport =
            Fixtures.open(
                proxy.port(),
                setup -> {
                  setup.tls = tls;
                  setup.timeout = Fixtures.BRIEF;
                })) {
          assertFails(RedisUnavailableException.class, () -> get(transport, "k"));
        }
      }
    }
  }

  @Test
  void aClientCertificateIsShownAndCanBeReplaced(@TempDir Path directory) throws Exception {
    Path ca = CERTIFICATES.caCertificate();
    Path cert = Files.copy(STRANGERS.clientCertificate(), directory.resolve("cert.pem"));
    Path key = Files.copy(STRANGERS.clientKey(), directory.resolve("key.pem"));
    try (RedisServer server = RedisServer.start(RedisOptions.defaults().mutualTls(CERTIFICATES))) {
      Address named = new Address("localhost", server.port());
      try (Transport anonymous = transport(named, 0, Fixtures.pem(ca, null, null, true));
          Transport transport = transport(named, 0, Fixtures.pem(ca, cert, key, true))) {
        assertMisconfigured(anonymous, "TLS");
        assertMisconfigured(transport, "TLS");
        Files.write(cert, Files.readAllBytes(CERTIFICATES.clientCertificate()));
        Files.write(key, Files.readAllBytes(CERTIFICATES.clientKey()));
        eventually(() -> get(transport, "k"));
        assertThat(increment(transport, "k")).isEqualTo(1);
      }
    }
  }
}
