package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.open;
import static dev.keystamp.internal.transport.Fixtures.set;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisRefusedException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;

/** A server that takes some commands and not others. */
@Timeout(60)
class RefusalsTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final Transport transport = open(server.port(), Fixtures.PATIENT);
  @AutoClose final Fixtures.Log log = new Fixtures.Log();

  @Test
  void aMasterWithoutReplicasServesReads() {
    set(server, "k", "1");
    server.call(client -> client.configSet("min-replicas-to-write", "1"));
    assertOnlyWritesFail("NOREPLICAS");
    server.call(client -> client.configSet("min-replicas-to-write", "0"));
    assertThat(increment(transport, "k")).isEqualTo(2);
    eventually(
        () -> {
          increment(transport, "k");
          assertThat(transport.writesRefused()).isFalse();
        });
    assertThat(log.linesWith("takes writes again")).hasSize(1);
  }

  @Test
  void aMasterThatCannotSaveServesReads() throws IOException {
    set(server, "k", "1");
    Map<String, String> config = server.call(client -> client.configGet("dir", "dbfilename"));
    Path inTheWay = Files.createDirectory(Path.of(config.get("dir"), config.get("dbfilename")));
    server.call(client -> client.configSet("save", "3600 1"));
    server.call(Jedis::bgsave);
    Await.until("a failed save", () -> server.call(Jedis::info).contains("bgsave_status:err"));
    assertOnlyWritesFail("MISCONF");
    Subscription subscription = transport.subscribe(0, bytes("c"), message -> {});
    assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
    assertThat(subscription.ping()).succeedsWithin(Fixtures.PATIENT);
    Files.delete(inTheWay);
  }

  /** The transport first connects while the server is in this state. */
  private void assertOnlyWritesFail(String code) {
    for (int i = 0; i < 3; i++) {
      RedisAccessException failure =
          assertFails(RedisUnavailableException.class, () -> increment(transport, "k"));
      assertThat(failure).hasMessageContaining(code);
      assertThat(failure.mayHaveRun()).isFalse();
      assertThat(get(transport, "k")).isEqualTo("1");
    }
    assertThat(transport.breakerOpen()).isFalse();
    assertThat(transport.writesRefused()).isTrue();
    assertThat(log.linesWith("Outage began")).singleElement().asString().contains(code);
  }

  @Test
  void whileWritesArePausedScriptsFailUnsentAndReadsGoOn() {
    try (Transport brief = open(server.port(), Duration.ofSeconds(2))) {
      eventually(() -> increment(brief, "warm"));
      set(server, "k", "1");
      server.call(client -> client.clientPause(50_000, ClientPauseMode.WRITE));
      assertFails(RedisUnavailableException.class, () -> increment(brief, "held"));
      Await.until("the pause to be known", () -> brief.writesRefused() && !brief.breakerOpen());

      for (int i = 0; i < 20; i++) {
        Call<String, Long> write = new Call<>(new Fixtures.Increments(""), "k");
        Call<String, String> readBehindIt = new Call<>(new Fixtures.Reads(""), "k");
        brief.run(List.of(write, readBehindIt));
        assertThat(assertFails(RedisUnavailableException.class, write::result).mayHaveRun())
            .isFalse();
        assertThat(readBehindIt.result()).isEqualTo("1");
      }

      server.call(Jedis::clientUnpause);
      Await.until("writes to be taken", () -> !brief.writesRefused());
      assertThat(increment(brief, "k")).isEqualTo(2);
      assertThat(log.linesWith("CLIENT PAUSE")).hasSize(1);
    }
  }

  @Test
  void aCommandThatIsTooLargeFailsAlone() {
    server.call(client -> client.configSet("proto-max-bulk-len", "1mb"));
    increment(transport, "loads the script");
    int round = 0;
    for (int size : new int[] {(1 << 20) + 1, 2 << 20, 32 << 20}) {
      Fixtures.Increments shared = new Fixtures.Increments("");
      Call<String, Long> huge = new Call<>(shared, "x".repeat(size));
      List<Call<String, Long>> others =
          List.of(
              new Call<>(new Fixtures.Increments(""), "before"),
              new Call<>(shared, "same batcher"),
              new Call<>(new Fixtures.Increments(""), "after"));
      transport.run(List.of(others.get(0), huge, others.get(1), others.get(2)));
      RedisAccessException failure = assertFails(RedisRefusedException.class, huge::result);
      assertThat(failure).hasMessageContaining("proto-max-bulk-len");
      assertThat(failure.mayHaveRun()).isFalse();
      assertThat(others).extracting(Call::result).containsOnly((long) ++round);
    }
    assertThat(log.linesWith("Outage")).isEmpty();
  }

  @Test
  void aWrongPasswordIsTriedAboutOnceASecond() {
    AtomicInteger logins = new AtomicInteger();
    server.call(client -> client.aclSetUser("app", "on", ">right", "~*", "+@all"));
    Supplier<Login> counted =
        () -> {
          logins.incrementAndGet();
          return new Login("app", "right");
        };
    try (Transport known = open(server.port(), setup -> setup.login = counted);
        Transport unknown = open(server.port(), setup -> setup.login = counted)) {
      get(known, "k");
      server.call(client -> client.aclDelUser("app"));
      for (Transport each : List.of(known, unknown)) {
        long began = System.nanoTime();
        logins.set(0);
        for (int i = 0; i < 2000; i++) {
          assertFails(RedisSetupException.class, () -> get(each, "k"));
        }
        long seconds = NANOSECONDS.toSeconds(System.nanoTime() - began);
        assertThat(logins.longValue()).isLessThanOrEqualTo(4 * (seconds + 1));
      }
    }
  }
}
