package dev.keystamp.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FaultProxyTest {
  private static final int END = -1;

  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  private FaultProxy proxy;
  private Socket socket;

  @BeforeEach
  void connect() throws IOException {
    proxy = FaultProxy.start(redis.get());
    reconnect();
    send("INCR n");
    expect(":1\r\n");
  }

  @AfterEach
  void close() throws IOException {
    socket.close();
    proxy.close();
  }

  @Test
  void cutClosesOldAndNewConnectionsUntilHealed() throws IOException {
    proxy.cut();
    assertThat(socket.getInputStream().read()).isEqualTo(END);
    reconnect();
    assertThat(socket.getInputStream().read()).isEqualTo(END);

    proxy.heal();
    reconnect();
    send("INCR n");
    expect(":2\r\n");
    assertThat(proxy.acceptedConnections()).isEqualTo(3);
  }

  @Test
  void disconnectSparesClientsThatReconnectAtOnce() throws Exception {
    int clients = 50;
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      List<Future<Socket>> reconnected = new ArrayList<>();
      for (int i = 0; i < clients; i++) {
        reconnected.add(threads.submit(this::reconnectWhenClosed));
      }
      Await.until("the clients to connect", () -> proxy.openConnections() == clients + 1);

      proxy.disconnect();

      for (Future<Socket> client : reconnected) {
        socket.close();
        socket = client.get();
        send("PING");
        expect("+PONG\r\n");
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private Socket reconnectWhenClosed() throws IOException {
    try (Socket first = open()) {
      assertThat(first.getInputStream().read()).isEqualTo(END);
    }
    return open();
  }

  @Test
  void aBlackHoleLosesTheCommand() throws IOException {
    proxy.blackHole();
    send("INCR n");
    expectSilence();
    assertThat(counter()).isEqualTo("1");
  }

  @Test
  void droppedRepliesLeaveTheCommandApplied() throws IOException {
    proxy.dropReplies();
    send("INCR n");
    Await.until("the write", () -> counter().equals("2"));
    expectSilence();

    proxy.heal();
    assertThat(socket.getInputStream().read()).isEqualTo(END);
  }

  @Test
  void aStallDeliversLate() throws IOException {
    proxy.stall();
    send("INCR n");
    expectSilence();
    assertThat(counter()).isEqualTo("1");

    proxy.heal();
    expect(":2\r\n");
  }

  /** Were the delays to add up, these commands would take longer than the test waits. */
  @Test
  void aDelayAppliesBothWaysAndDoesNotAddUp() throws IOException {
    String value = "x".repeat(64 * 1024);
    String set = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$" + value.length() + "\r\n" + value;
    proxy.delay(Duration.ofMillis(150));
    long start = System.nanoTime();
    for (int i = 0; i < 400; i++) {
      send(set);
    }
    send("INCR n");
    Await.until("the last command", () -> counter().equals("2"));
    expect("+OK\r\n".repeat(400) + ":2\r\n");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(300));
  }

  private String counter() {
    return redis.get().call(client -> client.get("n"));
  }

  private void reconnect() throws IOException {
    if (socket != null) {
      socket.close();
    }
    socket = open();
  }

  private Socket open() throws IOException {
    Socket opened = new Socket(redis.get().host(), proxy.port());
    opened.setSoTimeout(10_000);
    return opened;
  }

  private void send(String command) throws IOException {
    socket.getOutputStream().write((command + "\r\n").getBytes(StandardCharsets.US_ASCII));
  }

  private void expect(String reply) throws IOException {
    assertThat(socket.getInputStream().readNBytes(reply.length())).asString().isEqualTo(reply);
  }

  private void expectSilence() throws IOException {
    socket.setSoTimeout(200);
    assertThatThrownBy(() -> socket.getInputStream().read())
        .isInstanceOf(SocketTimeoutException.class);
    socket.setSoTimeout(10_000);
  }
}
