package dev.keystamp.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Ports and URLs on the loopback interface. */
final class Loopback {
  static final String HOST = "127.0.0.1";

  // A server's port and its cluster bus port both lie below the range that the kernel gives to
  // outgoing connections, so that none of those takes the port of a server about to be restarted.
  private static final int FIRST_PORT = 12_000;
  private static final int CLUSTER_BUS_OFFSET = 10_000;
  private static final int ATTEMPTS = 100;

  private Loopback() {}

  @SuppressWarnings("AddressSelection") // URLs name this one address, whichever the JVM prefers.
  static InetSocketAddress address(int port) {
    return new InetSocketAddress(HOST, port);
  }

  /** Returns a port that is free now. Another process may still take it first. */
  static int freePort() {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      int port = FIRST_PORT + ThreadLocalRandom.current().nextInt(CLUSTER_BUS_OFFSET);
      if (isFree(port) && isFree(port + CLUSTER_BUS_OFFSET)) {
        return port;
      }
    }
    throw new IllegalStateException("Cannot find a free port on " + HOST);
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(address(port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  /** Returns a URL's {@code user:password@} part, which is empty without a password. */
  static String userInfo(String user, @Nullable String password) {
    return password == null ? "" : escape(user) + ":" + escape(password) + "@";
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
