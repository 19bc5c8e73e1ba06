package dev.keystamp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.Restriction;
import dev.keystamp.testkit.TestCertificates;
import java.util.Set;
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

    assertThat(doctor.out()).containsPattern("fail +(acl|features)").contains("&keystamp:*");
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

  @Test
  void namesWhatAServiceLacks() {
    try (ImitatedService service =
        ImitatedService.over(RedisServer.start(), Set.of(Restriction.NO_TIME_IN_SCRIPTS))) {
      assertThat(Run.of(service.url(), "doctor").exits(1).out())
          .containsPattern("fail +features +Missing: TIME in scripts");
    }
  }

  @Test
  void reportsPersistence() {
    assertThat(Run.of(redis.url(), "doctor").exits(0).out())
        .containsPattern("ok +persistence .*Append-only file off, no snapshot made");
    try (RedisServer saving = RedisServer.start("--appendonly", "yes")) {
      saving.call(client -> client.bgsave());
      Await.until(
          "the snapshot",
          () -> saving.call(client -> client.info()).contains("rdb_bgsave_in_progress:0"));
      assertThat(Run.of(saving.url(), "doctor").exits(0).out())
          .containsPattern("ok +persistence .*Append-only file on, snapshots made");
    }
  }
}
