package dev.keystamp.near;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.keystamp.testkit.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A proxy that disturbs only what Redis sends to subscribers, and leaves commands alone. */
final class FeedProxy implements AutoCloseable {
  private final ServerSocket door;
  private final List<Link> links = new CopyOnWriteArrayList<>();
  private final AtomicInteger lostMessages = new AtomicInteger();
  private volatile long delayMillis;

  FeedProxy(RedisServer redis) {
    try {
      door = new ServerSocket(0, 50, InetAddress.getByName(redis.host()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Fleet.aside(() -> accept(redis));
  }

  String url() {
    return "redis://" + door.getInetAddress().getHostAddress() + ":" + door.getLocalPort();
  }

  /** Holds each message back for this long. */
  FeedProxy delay(long millis) {
    delayMillis = millis;
    return this;
  }

  /**
   * Makes the present subscriptions lose their messages but answer pings, or stops that. New ones
   * work.
   */
  void deafen(boolean deaf) {
    links.stream().filter(link -> link.subscribed).forEach(link -> link.deaf = deaf);
  }

  /** Makes the present subscriptions lose all that Redis sends, as a connection that has died. */
  void silence() {
    links.stream().filter(link -> link.subscribed).forEach(link -> link.silent = true);
  }

  int lostMessages() {
    return lostMessages.get();
  }

  private void accept(RedisServer redis) {
    try {
      while (true) {
        Link link = new Link(door.accept(), new Socket(redis.host(), redis.port()));
        links.add(link);
        Fleet.aside(() -> link.pump(link.client, link.server));
        Fleet.aside(() -> link.pump(link.server, link.client));
      }
    } catch (IOException expected) {
      // The proxy was closed.
    }
  }

  @Override
  public void close() throws IOException {
    door.close();
    for (Link link : links) {
      link.client.close();
      link.server.close();
    }
  }

  private final class Link {
    final Socket client;
    final Socket server;
    volatile boolean subscribed;
    volatile boolean deaf;
    volatile boolean silent;

    Link(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }

    void pump(Socket from, Socket to) {
      byte[] buffer = new byte[1 << 16];
      try (from;
          to) {
        to.setTcpNoDelay(true);
        for (int n; (n = from.getInputStream().read(buffer)) > 0; ) {
          String text = new String(buffer, 0, n, ISO_8859_1);
          if (from == client && text.contains("\r\nSUBSCRIBE\r\n")) {
            subscribed = true;
          }
          boolean message = from == server && subscribed && text.contains("\r\nmessage\r\n");
          if ((message && deaf) || (silent && from == server)) {
            lostMessages.incrementAndGet();
            continue;
          }
          Fleet.sleep(message ? delayMillis : 0);
          to.getOutputStream().write(buffer, 0, n);
        }
      } catch (IOException expected) {
        // One side has gone, and the other follows.
      }
    }
  }
}
