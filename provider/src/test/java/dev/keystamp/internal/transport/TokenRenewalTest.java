package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.count;
import static dev.keystamp.internal.transport.Fixtures.inBackground;
import static dev.keystamp.internal.transport.Fixtures.inParallel;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.open;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

/**
 * Logins that expire. Each token is a user, since Redis hangs up on the clients of a deleted one.
 */
@Timeout(60)
class TokenRenewalTest {
  @AutoClose final RedisServer server = RedisServer.start();
  final AtomicReference<Login> token = new AtomicReference<>(issue("token-0"));

  @AutoClose
  final Transport transport =
      open(
          server.port(),
          setup -> {
            setup.login = token::get;
            setup.credentialsRefresh = Duration.ofMillis(50);
          });

  private Login issue(String name) {
    server.call(
        client ->
            client.aclSetUser(name, "on", ">secret", "~*", "resetchannels", "&app:*", "+@all"));
    return new Login(name, "secret");
  }

  private boolean subscribedAs(String user) {
    return server
        .<String>call(Jedis::clientList)
        .lines()
        .anyMatch(client -> client.contains(" user=" + user) && !client.contains(" sub=0 "));
  }

  @Test
  void expiringTokensFailNoCallAndNeitherLoseNorRepeatAMessage() throws Exception {
    Fixtures.Inbox inbox = new Fixtures.Inbox();
    Subscription even = transport.subscribe(0, bytes("app:0"), inbox);
    Subscription odd = transport.subscribe(0, bytes("app:1"), inbox);
    assertThat(even.awaitActive(Fixtures.PATIENT) && odd.awaitActive(Fixtures.PATIENT)).isTrue();
    Future<Object> rotation =
        inBackground(
            () -> {
              for (int i = 1; i <= 3; i++) {
                String old = token.getAndSet(issue("token-" + i)).user();
                Await.until("the subscriptions to log in again", () -> !subscribedAs(old));
                server.call(client -> client.aclDelUser(old));
              }
              return null;
            });
    Future<Integer> published =
        inBackground(
            () -> {
              int count = 0;
              try (Jedis client = server.client()) {
                for (; !rotation.isDone(); count++) {
                  client.publish("app:" + count % 2, Integer.toString(count));
                }
              }
              return count;
            });
    inParallel(
        4,
        thread -> {
          for (long i = 1; !rotation.isDone(); i++) {
            assertThat(increment(transport, "k" + thread)).isEqualTo(i);
            even.ping().join();
          }
        });
    rotation.get();
    int count = published.get();
    odd.ping().join();
    assertThat(List.copyOf(inbox.events))
        .isEqualTo(IntStream.range(0, count).mapToObj(Integer::toString).toList());
  }

  @Test
  void credentialsThatDoNotWorkYetReplaceNothing() {
    Subscription subscription = transport.subscribe(0, bytes("app:c"), message -> {});
    assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
    increment(transport, "k");
    try (Fixtures.Log log = new Fixtures.Log()) {
      token.set(new Login("token-1", "secret"));
      Await.until("a warning", () -> !log.linesWith("keep their old credentials").isEmpty());
    }
    assertThat(increment(transport, "k")).isEqualTo(2);
    assertThat(subscription.ping()).succeedsWithin(Fixtures.PATIENT);
  }
}
