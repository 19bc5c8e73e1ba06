package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.count;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.inBackground;
import static dev.keystamp.internal.transport.Fixtures.inParallel;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.open;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

@Timeout(60)
class OutageTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final FaultProxy proxy = FaultProxy.start(server);
  @AutoClose final Transport brief = open(proxy.port(), Fixtures.BRIEF);
  @AutoClose final Transport patient = open(proxy.port(), Fixtures.PATIENT);
  @AutoClose final Fixtures.Log log = new Fixtures.Log();

  @Test
  void startsWithoutRedisAndSaysHowToNameAnother() {
    server.kill();
    try (Transport transport = open(server.port(), Fixtures.PATIENT)) {
      Subscription subscription = transport.subscribe(0, bytes("c"), message -> {});
      assertThat(assertFails(RedisUnavailableException.class, () -> get(transport, "k")))
          .hasMessageContainingAll(server.address(), "keystamp.url", "KEYSTAMP_URL");
      assertFails(RedisUnavailableException.class, transport::clustered);
      assertThat(transport.breakerOpen()).isTrue();

      server.restart();
      eventually(() -> assertThat(increment(transport, "k")).isEqualTo(1));
      assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
      assertThat(transport.breakerOpen()).isFalse();
      assertOneOutageWasLogged(server.port());
      assertThat(log.linesWith("KEYSTAMP_URL")).hasSize(1);
    }
  }

  @Test
  void theDeadlineCoversTheHandshake() {
    proxy.blackHole();
    assertThat(assertFails(RedisUnavailableException.class, () -> get(brief, "k")))
        .hasMessageContaining("keystamp.url");
    assertThat(brief.breakerOpen()).isTrue();
    proxy.heal();
    eventually(() -> get(brief, "k"));
  }

  @Test
  void aFrozenServerOpensTheBreakerUntilItThaws() throws Exception {
    eventually(() -> get(brief, "k"));
    server.freeze();
    inParallel(16, i -> assertFails(RedisUnavailableException.class, () -> get(brief, "k")));
    assertThat(brief.breakerOpen()).isTrue();
    Fixtures.Increments unsent = new Fixtures.Increments("");
    assertThat(
            assertFails(RedisUnavailableException.class, () -> brief.call(unsent, "k"))
                .mayHaveRun())
        .isFalse();
    assertThat(unsent.sizes).isEmpty();

    server.thaw();
    eventually(() -> assertThat(get(brief, "k")).isEmpty());
    assertOneOutageWasLogged(proxy.port());
  }

  @Test
  void theDeadlineCoversABlockedWrite() {
    String huge = "x".repeat(32 << 20);
    try (Transport direct = open(server.port(), Fixtures.BRIEF)) {
      eventually(() -> get(direct, huge.substring(0, 100_000)));
      server.freeze();
      assertFails(
          RedisUnavailableException.class, () -> direct.call(new Fixtures.Increments(""), huge));
    }
  }

  @Test
  void aWriteWhoseReplyIsLostIsNotSentAgain() {
    increment(patient, "k");
    // A write that had to open a connection would lose the greeting's reply, and never be sent.
    eventually(
        () -> {
          int connections = proxy.acceptedConnections();
          get(patient, "k");
          get(patient, "k");
          assertThat(proxy.acceptedConnections()).isEqualTo(connections);
        });
    proxy.dropReplies();
    Future<RedisAccessException> write =
        inBackground(
            () -> assertFails(RedisUnavailableException.class, () -> increment(patient, "k")));
    eventually(() -> assertThat(server.<String>call(client -> client.get("k"))).isEqualTo("2"));
    proxy.disconnect();
    proxy.heal();
    assertThat(write).succeedsWithin(Fixtures.PATIENT).matches(RedisAccessException::mayHaveRun);
    assertThat(get(patient, "k")).isEqualTo("2");
  }

  @Test
  void aReadWhoseConnectionBreaksIsSentAgain() throws Exception {
    Future<String> read = inBackground(() -> patient.call(new Fixtures.SlowReads(), "gate"));
    eventually(() -> assertThat(count(server, "blocked_clients:")).isEqualTo(1));
    proxy.disconnect();
    server.call(client -> client.rpush("gate", "open", "open"));
    assertThat(read.get()).isEqualTo("open");
  }

  @Test
  void aRestartWhileIdleDoesNotFailTheNextWrite() {
    try (Transport direct = open(server.port(), Fixtures.PATIENT)) {
      increment(direct, "k");
      server.restart();
      assertThat(increment(direct, "k")).isEqualTo(1);
      assertThat(log.linesWith(server.address())).isEmpty();
    }
  }

  @Test
  void aBusyServerIsWaitedForAndThenCountsAsAway() throws Exception {
    eventually(() -> get(brief, "k"));
    get(patient, "k");
    server.call(client -> client.configSet("lua-time-limit", "1"));
    try (Jedis killer = server.client()) {
      killer.ping();
      Future<?> script = inBackground(() -> server.call(c -> c.eval("while true do end")));
      eventually(() -> assertThatThrownBy(killer::dbSize).hasMessageContaining("BUSY"));
      Future<Long> write = inBackground(() -> increment(patient, "k"));
      assertFails(RedisUnavailableException.class, () -> get(brief, "k"));
      assertThat(brief.breakerOpen()).isTrue();
      killer.scriptKill();
      assertThat(script).failsWithin(Fixtures.PATIENT);
      assertThat(write.get()).isEqualTo(1);
    }
    eventually(() -> assertThat(get(brief, "k")).isEqualTo("1"));
  }

  @Test
  void aServerAtItsClientLimitIsServedOverTheOpenConnections() throws Exception {
    get(patient, "k");
    server.call(client -> client.configSet("maxclients", "1"));
    proxy.delay(Duration.ofMillis(2));
    Fixtures.Increments increments = new Fixtures.Increments("");
    inParallel(8, i -> IntStream.range(0, 10).forEach(n -> patient.call(increments, "k")));
    assertThat(get(patient, "k")).isEqualTo("80");
  }

  @Test
  void closeReleasesWaitingCallers() throws Exception {
    get(patient, "k");
    proxy.blackHole();
    Fixtures.Reads reads = new Fixtures.Reads("");
    Future<?> caller =
        inBackground(
            () -> assertFails(RedisUnavailableException.class, () -> patient.call(reads, "k")));
    eventually(() -> assertThat(reads.sizes).isNotEmpty());
    patient.close();
    caller.get(10, SECONDS);
    assertThat(log.linesWith("Outage")).isEmpty();
  }

  private void assertOneOutageWasLogged(int port) {
    eventually(
        () ->
            assertThat(log.linesWith(":" + port))
                .satisfiesExactly(
                    first -> assertThat(first).contains("Outage began"),
                    second -> assertThat(second).contains("Outage ended")));
  }
}
