package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.inParallel;
import static dev.keystamp.internal.transport.Fixtures.open;
import static dev.keystamp.internal.transport.Fixtures.string;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.Restriction;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SubscriptionTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final FaultProxy proxy = FaultProxy.start(server);
  @AutoClose final Transport transport = open(proxy.port(), Fixtures.PATIENT);
  final Fixtures.Inbox inbox = new Fixtures.Inbox();

  private Subscription subscribe(String channel, Subscriber subscriber) {
    Subscription subscription = transport.subscribe(0, bytes(channel), subscriber);
    assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
    return subscription;
  }

  private long publish(String channel, String message) {
    return server.call(client -> client.publish(channel, message));
  }

  @Test
  void subscriptionsShareAChannelAndAConnection() throws Exception {
    Fixtures.Inbox second = new Fixtures.Inbox();
    Subscription one = subscribe("c", inbox);
    Subscription two = subscribe("c", second);
    Subscription other = subscribe("d", message -> {});
    assertThat(publish("c", "both")).isEqualTo(1);
    assertThat(inbox.next()).isEqualTo("both");
    assertThat(second.next()).isEqualTo("both");

    one.close();
    publish("c", "second only");
    assertThat(second.next()).isEqualTo("second only");
    assertThat(inbox.events).isEmpty();
    assertThat(one.active()).isFalse();

    two.close();
    eventually(() -> assertThat(publish("c", "nobody")).isZero());
    other.close();
    // The one that is left watches the server.
    eventually(() -> assertThat(proxy.openConnections()).isEqualTo(1));
  }

  @Test
  void anActiveSubscriptionMissesNothingWhileOthersComeAndGo() throws Exception {
    subscribe("keeps the connection", inbox);
    inParallel(
        4,
        thread -> {
          for (int i = 0; i < 50; i++) {
            Set<String> seen = ConcurrentHashMap.newKeySet();
            try (Subscription subscription = subscribe("c", message -> seen.add(string(message)))) {
              String own = thread + "/" + i;
              assertThat(publish("c", own)).isEqualTo(1);
              eventually(() -> assertThat(seen).contains(own));
              assertThat(subscription.active()).isTrue();
            }
          }
        });
  }

  @Test
  void aSubscriberAnswersFromItsOwnThreadAndMayThrow() throws Exception {
    AtomicReference<Subscription> echo = new AtomicReference<>();
    echo.set(
        subscribe(
            "ask",
            message -> {
              echo.get().publish(bytes("answer"), message);
              throw new IllegalStateException("thrown on purpose");
            }));
    subscribe("answer", inbox);
    try (Fixtures.Log log = new Fixtures.Log()) {
      publish("ask", "1");
      publish("ask", "2");
      assertThat(List.of(inbox.next(), inbox.next())).containsExactly("1", "2");
      assertThat(log.linesWith("thrown on purpose")).isNotEmpty();
    }
  }

  @Test
  void aLossIsReportedBeforeAnyLaterMessage() throws Exception {
    Subscription subscription = subscribe("c", inbox);
    for (Runnable loss : List.<Runnable>of(proxy::disconnect, server::restart)) {
      loss.run();
      assertThat(inbox.next()).isEqualTo(Fixtures.Inbox.LOST);
      assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
      publish("c", "after");
      assertThat(inbox.next()).isEqualTo("after");
    }
  }

  @Test
  void aPingIsAnsweredOnlyAfterEarlierMessagesHaveBeenDelivered() {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    AtomicInteger delivered = new AtomicInteger();
    subscribe(
        "slow",
        message -> {
          gate.join();
          delivered.incrementAndGet();
        });
    Subscription other = subscribe("other", inbox);
    for (int i = 0; i < 3; i++) {
      publish("slow", "m");
    }
    CompletableFuture<Integer> deliveredAtAnswer = other.ping().thenApply(pong -> delivered.get());
    gate.complete(null);
    assertThat(deliveredAtAnswer).succeedsWithin(Fixtures.PATIENT).isEqualTo(3);
  }

  @Test
  void aPingFailsWithItsConnection() {
    Subscription subscription = subscribe("c", inbox);
    proxy.blackHole();
    CompletableFuture<Void> unanswered = subscription.ping();
    proxy.cut();
    assertThat(unanswered)
        .failsWithin(Fixtures.PATIENT)
        .withThrowableThat()
        .withCauseInstanceOf(RedisUnavailableException.class);
    assertThat(subscription.ping()).isCompletedExceptionally();
  }

  @Test
  void aServerWithoutResp3IsEnough() throws Exception {
    try (ImitatedService service =
            ImitatedService.over(RedisServer.start(), Set.of(Restriction.NO_RESP3));
        Transport old = open(URI.create(service.url()).getPort(), Fixtures.PATIENT)) {
      Subscription subscription = old.subscribe(0, bytes("c"), inbox);
      assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
      subscription.publish(bytes("c"), bytes("hello"));
      assertThat(inbox.next()).isEqualTo("hello");
      assertThat(subscription.ping()).succeedsWithin(Fixtures.PATIENT);
    }
  }

  @Test
  void theHeartbeatFindsASilentConnectionAndKeepsAnIdleOne() throws Exception {
    try (Transport direct = open(server.port(), Fixtures.PATIENT)) {
      Fixtures.Inbox idle = new Fixtures.Inbox();
      assertThat(direct.subscribe(0, bytes("c"), idle).awaitActive(Fixtures.PATIENT)).isTrue();
      Subscription subscription = subscribe("c", inbox);
      proxy.blackHole();
      assertThat(inbox.next()).isEqualTo(Fixtures.Inbox.LOST);
      assertThat(subscription.active()).isFalse();
      proxy.heal();
      assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
      assertThat(idle.events).isEmpty();
    }
  }
}
