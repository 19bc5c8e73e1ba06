package dev.keystamp.internal.config;

import static dev.keystamp.internal.config.Given.properties;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.KeyStoreFile;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.cache.CacheException;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.DefaultRedisCredentials;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.HostAndPortMapper;
import redis.clients.jedis.RedisCredentials;

class ConnectionSettingsTest {
  private static final Login NOBODY = new Login(null, null);

  @Test
  void defaults() {
    ConnectionSettings settings = properties().connection();
    assertThat(settings.addresses()).hasToString("[localhost:6379]");
    assertThat(settings.login().get()).isEqualTo(NOBODY);
    assertThat(settings.tls()).isNull();
    assertThat(settings.sentinelMaster()).isNull();
    assertThat(settings.database()).isZero();
    assertThat(settings.waitReplicas()).isZero();
    assertThat(settings.timeout()).hasSeconds(2);
  }

  @Test
  void seedsOfEveryShape() {
    ConnectionSettings settings =
        properties(
                "keystamp.url=REDISS://a%40b:p+/@%3F@my_redis, [::1]:7000,10.0.0.1:1,[fe80::1%25eth0]/3/")
            .connection();
    assertThat(settings.addresses())
        .hasToString("[my_redis:6379, [::1]:7000, 10.0.0.1:1, [fe80::1%eth0]:6379]");
    assertThat(settings.login().get()).isEqualTo(new Login("a@b", "p+/@?"));
    assertThat(settings.database()).isEqualTo(3);
    assertThat(settings.tls()).isEqualTo(new Tls(null, null, null, null, null, null, true));
  }

  @Test
  void sentinelsHaveTheirOwnLogin() {
    ConnectionSettings settings =
        properties(
                "keystamp.sentinel.user=s",
                "keystamp.sentinel.password=t",
                "keystamp.wait-replicas=1")
            .uri("rediss-sentinel://u:p@a,b:2/main/4")
            .connection();
    assertThat(settings.addresses()).hasToString("[a:26379, b:2]");
    assertThat(settings.sentinelMaster()).isEqualTo("main");
    assertThat(settings.database()).isEqualTo(4);
    assertThat(settings.waitReplicas()).isEqualTo(1);
    assertThat(settings.tls()).isNotNull();
    assertThat(settings.login().get()).isEqualTo(new Login("u", "p"));
    assertThat(settings.sentinelLogin().get()).isEqualTo(new Login("s", "t"));
    assertThat(properties("keystamp.sentinel.password=hunter2").error())
        .contains("redis-sentinel://")
        .doesNotContain("hunter2");
  }

  @Test
  void anyEncodedPasswordArrivesAndIsNeverShown() {
    Random random = new Random(107);
    String alphabet = "aZ9 :/?#[]@!$&'()*+,;=%\\\"é€";
    for (int i = 0; i < 100; i++) {
      StringBuilder password = new StringBuilder();
      random
          .ints(1 + random.nextInt(12), 0, alphabet.length())
          .forEach(c -> password.append(alphabet.charAt(c)));
      URI uri =
          URI.create(
              "redis://u:"
                  + URLEncoder.encode(password.toString(), UTF_8).replace("+", "%20")
                  + "@h");
      assertThat(properties().uri(uri).connection().login().get())
          .isEqualTo(new Login("u", password.toString()));
      assertThat(Settings.withoutSecrets(uri)).hasToString("redis://h");
    }
  }

  @Test
  void aMalformedUrlIsExplainedAndNotShown() {
    Map.of(
            ":hunter2@h:6379", "must start with redis://",
            "redis://u:hunter2", "a port must",
            "redis://:hunter2@h:65536", "a port must",
            "redis://:hunter2@", "expected host",
            "redis://:hunter2@h/x", "database number",
            "redis://:hunter2%@h", "%25",
            "redis://hunter2@h", "user or a password",
            "redis://hunter2:@h", "needs a password",
            "redis://h?password=hunter2", "query",
            "redis-sentinel://:hunter2@h", "master's name")
        .forEach(
            (url, cause) ->
                assertThat(properties().environment("KEYSTAMP_URL=" + url).error())
                    .contains("KEYSTAMP_URL", "the environment", cause)
                    .doesNotContain("hunter2"));
    assertThat(properties("keystamp.url=redis://:hunter2@a,redis://:hunter2@b").error())
        .contains("scheme once")
        .doesNotContain("hunter2");
  }

  @Test
  void whatIsInsideAUrlGoesWithIt() {
    ConnectionSettings settings =
        properties("keystamp.url=redis://new")
            .environment("KEYSTAMP_URL=redis://u:p@old/2")
            .connection();
    assertThat(settings.login().get()).isEqualTo(NOBODY);
    assertThat(settings.database()).isZero();
  }

  @Test
  void separateCredentialsLastUntilOthersReplaceThem() {
    Given given =
        properties()
            .environment(
                "KEYSTAMP_URL=redis://old",
                "KEYSTAMP_USER=u",
                "KEYSTAMP_PASSWORD=p ",
                "KEYSTAMP_DATABASE=2");
    assertThat(given.uri("redis://new").connection().login().get()).isEqualTo(new Login("u", "p "));
    assertThat(given.connection().database()).isEqualTo(2);
    assertThat(given.uri("redis://v:@new").connection().login().get())
        .isEqualTo(new Login("v", "p "));
    assertThat(given.uri("redis://:q@new/0").connection().login().get())
        .isEqualTo(new Login(null, "q"));
    assertThat(given.connection().database()).isZero();
    given.uri("redis://v:q@new").properties.put("keystamp.password", "r");
    assertThat(given.connection().login().get()).isEqualTo(new Login("v", "r"));
    given.properties.putAll(Map.of("keystamp.user", "", "keystamp.password", ""));
    assertThat(given.connection().login().get()).isEqualTo(NOBODY);
  }

  @Test
  void oneSourceCannotContradictItself() {
    assertThat(properties("keystamp.url=redis://:hunter2@h", "keystamp.password=hunter3").error())
        .contains("another password")
        .doesNotContain("hunter");
    assertThat(properties("keystamp.url=redis://h/1", "keystamp.database=2").error())
        .contains("another database");
    assertThat(properties("keystamp.password=hunter2", "keystamp.password-file=f").error())
        .contains("Keep one")
        .doesNotContain("hunter");
  }

  @Test
  void addressesAreMappedByPortOrByHost() {
    UnaryOperator<Address> map =
        properties("keystamp.address-map=10.0.0.1:6379 = a:7001, 10.0.0.1=b, [::1]:1=c,")
            .connection()
            .addressMap();
    assertThat(map.apply(new Address("10.0.0.1", 6379))).hasToString("a:7001");
    assertThat(map.apply(new Address("10.0.0.1", 6380))).hasToString("b:6380");
    assertThat(map.apply(new Address("::1", 1))).hasToString("c:1");
    assertThat(map.apply(new Address("other", 1))).hasToString("other:1");
    assertThat(properties("keystamp.address-map=a:1 b:2").error()).contains("expected pairs");
    assertThat(properties("keystamp.address-map=a=b,a=c").error()).contains("twice");
  }

  @Test
  void aSettingThatNamesAClassTakesAnObjectToo() throws Exception {
    SSLContext context = SSLContext.getInstance("TLS");
    Supplier<RedisCredentials> tokens = () -> new DefaultRedisCredentials("u", "token");
    HostAndPortMapper mapper = from -> from.getPort() == 1 ? new HostAndPort("mapped", 2) : null;
    Given given = properties("keystamp.url=rediss://h");
    given.properties.putAll(
        Map.of(
            "keystamp.tls.context", context,
            "keystamp.credentials-provider", tokens,
            "keystamp.address-mapper", mapper));
    ConnectionSettings settings = given.connection();
    assertThat(settings.tls().context().get()).isSameAs(context);
    assertThat(settings.login().get()).isEqualTo(new Login("u", "token"));
    assertThat(settings.addressMap().apply(new Address("h", 1))).hasToString("mapped:2");
    assertThat(settings.addressMap().apply(new Address("h", 3))).hasToString("h:3");

    given.properties.put("keystamp.tls.context", (Supplier<SSLContext>) () -> context);
    assertThat(given.connection().tls().context().get()).isSameAs(context);
    given.properties.put("keystamp.tls.context", mapper);
    assertThat(given.error()).contains("keystamp.tls.context", "must implement Supplier");
  }

  @Test
  void tlsMaterialHasOneSource(@TempDir Path dir) throws IOException {
    Path file = Files.createFile(dir.resolve("store"));
    String url = "keystamp.url=rediss://h";
    String store = "keystamp.tls.trust-store=" + file;
    String password = "keystamp.tls.trust-store-password=hunter2";
    Tls tls = properties(url, store, password).connection().tls();
    assertThat(tls.trustStore()).isEqualTo(new KeyStoreFile(file, "hunter2"));
    assertThat(tls.toString()).doesNotContain("hunter2");
    assertThat(properties(url, store, "keystamp.tls.ca-file=" + file).error()).contains("Keep one");
    assertThat(properties(url, store, "keystamp.tls.context=a.B").error()).contains("Keep one");
    assertThat(properties(url, password).error())
        .contains("needs tls.trust-store")
        .doesNotContain("hunter2");
    assertThat(properties(store).error()).contains("rediss://");
  }

  @Test
  void aPasswordFileCanRotate(@TempDir Path dir) throws IOException {
    Path file = dir.resolve("secret");
    Given given =
        properties("keystamp.password-file=" + file)
            .environment("KEYSTAMP_USER=u", "KEYSTAMP_PASSWORD=old");
    assertThat(given.error()).contains("keystamp.password-file", "NoSuchFile");
    Files.writeString(file, (char) 0xFEFF + "one\r\n");
    Supplier<Login> login = given.connection().login();
    assertThat(login.get()).isEqualTo(new Login("u", "one"));
    Files.writeString(file, "two ");
    assertThat(login.get()).isEqualTo(new Login("u", "two "));
    Files.writeString(file, "\n");
    assertThatThrownBy(login::get)
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("one line");
  }

  /** Hands out a new token each time. */
  public static final class Tokens implements Supplier<RedisCredentials> {
    private int issued;

    @Override
    public RedisCredentials get() {
      return new DefaultRedisCredentials("app", "token" + ++issued);
    }
  }

  @Test
  void aProviderIsAskedEachTime() {
    String key = "keystamp.credentials-provider=";
    Supplier<Login> login = properties(key + Tokens.class.getName()).connection().login();
    assertThat(login.get()).isEqualTo(new Login("app", "token1"));
    assertThat(login.get()).isEqualTo(new Login("app", "token2"));
    assertThat(properties(key + "no.Such").error()).contains("no.Such", "no such class");
    assertThat(properties(key + "java.lang.String").error()).contains("must implement Supplier");
  }

  @Test
  void tlsSettingsNeedTlsAndTheirFiles(@TempDir Path dir) throws IOException {
    Path ca = Files.createFile(dir.resolve("ca"));
    Path cert = Files.createFile(dir.resolve("cert"));
    Path key = dir.resolve("key");
    Given given = properties("keystamp.tls.ca-file=" + ca, "keystamp.tls.cert-file=" + cert);
    assertThat(given.error()).contains("keystamp.tls.ca-file", "rediss://");
    assertThat(properties("keystamp.tls.verify-host=true").error()).contains("rediss://");
    assertThat(given.uri("rediss://h").error()).contains("needs both");
    assertThat(
            given
                .environment("KEYSTAMP_TLS_KEY_FILE=" + key, "KEYSTAMP_TLS_VERIFY_HOST=false")
                .error())
        .contains("KEYSTAMP_TLS_KEY_FILE", "no readable file");
    Files.createFile(key);
    assertThat(given.connection().tls()).isEqualTo(new Tls(ca, cert, key, null, null, null, false));
  }
}
