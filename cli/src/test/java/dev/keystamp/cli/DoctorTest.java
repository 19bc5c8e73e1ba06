package dev.keystamp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.TestCertificates;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DoctorTest {
  private static final String SECRET = "s3cr3t-word";
  private static final String ADVISED =
      "~keystamp:* &keystamp:* +@read +@write +@scripting +@pubsub +@connection +time";

  @RegisterExtension
  static final RedisExtension<RedisServer> redis =
      RedisExtension.of(
          () ->
              RedisServer.start(
                  RedisOptions.defaults()
                      .password(SECRET)
                      .args("--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru")));

  private static String urlOfUserWith(String rules) {
    String all = "reset on >" + SECRET + " " + rules;
    redis.get().call(client -> client.aclSetUser("app", all.split(" ")));
    return redis.get().url("app", SECRET);
  }

  @Test
  void theAdvisedPermissionsSufficeAndConfigIsNotAmongThem() {
    assertThat(Run.of(urlOfUserWith(ADVISED + " +info"), "doctor").exits(0).out())
        .containsPattern("ok +eviction .*allkeys-lru, .* of 64.0 MB")
        .containsPattern("ok +acl");
    assertThat(Run.of(urlOfUserWith(ADVISED), "doctor").exits(0).out()).contains("INFO is refused");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-@scripting", "resetchannels", "-publish", "resetkeys ~other:*"})
  void findsAMissingPermission(String rule) {
    Run doctor = Run.of(urlOfUserWith(ADVISED + " " + rule), "doctor").exits(1);

    assertThat(doctor.out()).containsPattern("fail +acl").contains("&keystamp:*");
  }

  @Test
  void findsAWrongPasswordAndAServerThatIsAway() {
    Run denied = Run.of(redis.get().url("default", "wrong-word"), "doctor").exits(3);
    assertThat(denied.out()).containsPattern("fail +acl .*WRONGPASS").doesNotContain("wrong-word");

    try (RedisServer away = RedisServer.start()) {
      away.kill();
      assertThat(Run.of(away.url(), "doctor").exits(3).out()).containsPattern("fail +connection");
      assertThat(Run.of(away.url(), "evict", "users", "1").exits(3).err()).contains(away.address());
    }
  }

  @Test
  void checksTls() {
    try (TestCertificates certificates = TestCertificates.create("127.0.0.1");
        RedisServer server = RedisServer.start(RedisOptions.defaults().tls(certificates))) {
      String trust = "-Dtls.ca-file=" + certificates.caCertificate();

      assertThat(Run.of(server.url(), "doctor").exits(3).out())
          .containsPattern("fail +tls")
          .contains("tls.ca-file");
      assertThat(Run.of(server.url(), "doctor", trust).exits(0).out())
          .containsPattern("ok +tls +On");
      assertThat(Run.of(server.url(), "doctor", trust, "-Dtls.verify-host=false").exits(0).out())
          .containsPattern("warn +tls");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "list URL, 2",
    "URL, 2",
    "list --password=SECRET, 2",
    "list --password SECRET, 2",
    "list -aSECRET, 2",
    "list --prefix --url=URL, 2",
    "list --settings URL, 2",
    "list -Dtimeout=URL, 2",
    "list -Dpasword=SECRET, 2",
    "show URL 1, 1",
    "watch users --count password=SECRET, 2"
  })
  void aMisplacedPasswordIsNotRepeated(String arguments, int code) {
    String url = redis.url();
    assertThat(url).contains(SECRET);

    Run run = Run.of(url, arguments.replace("URL", url).replace("SECRET", SECRET).split(" "));

    assertThat(run.exits(code).err()).isNotEmpty().doesNotContain(SECRET);
    assertThat(run.out()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "keys", "show", "evict", "clear", "watch", "doctor"})
  void everyCommandHasHelp(String command) {
    assertThat(Run.of(redis.url(), command, "--help").exits(0).out())
        .contains("keystamp " + command, "--json", "Exit codes");
  }

  @ParameterizedTest
  @CsvSource({
    "allkeys-lfu, 100, 100, ok",
    "allkeys-lru, 0, 1, warn",
    "allkeys-random, 100, 1, warn",
    "volatile-lru, 100, 1, warn",
    "noeviction, 100, 1, warn",
    "noeviction, 100, 101, fail"
  })
  void judgesEvictionPolicies(String policy, String limit, String used, String level) {
    Finding finding =
        ServerChecks.eviction(
            Map.of("maxmemory_policy", policy, "maxmemory", limit, "used_memory", used));

    assertThat(finding.level()).isEqualTo(level);
    assertThat(finding.advice() == null).isEqualTo(level.equals("ok"));
  }

  @ParameterizedTest
  @CsvSource({"6.0.20, fail", "6.2.0, ok", "10.0.1, ok", "unstable, warn"})
  void judgesVersions(String version, String level) {
    assertThat(ServerChecks.version(Map.of("redis_version", version)).level()).isEqualTo(level);
  }
}
