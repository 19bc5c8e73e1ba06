package dev.keystamp.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Passes each command through {@link ServiceRules} on its way to one server. Replies come back
 * untouched. A command's words are Latin-1 text, which keeps every byte.
 */
final class ServiceProxy implements AutoCloseable {
  private static final int BACKLOG = 512;
  private static final byte[] LINE_END = {'\r', '\n'};

  private final RedisServer target;
  private final ServiceRules rules;
  private final ServerSocket listener = new ServerSocket();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

  private ServiceProxy(RedisServer target, ServiceRules rules) throws IOException {
    this.target = target;
    this.rules = rules;
    listener.bind(Loopback.address(0), BACKLOG);
  }

  static ServiceProxy start(RedisServer target, ServiceRules rules) {
    try {
      ServiceProxy proxy = new ServiceProxy(target, rules);
      Daemons.start("service-" + proxy.port(), proxy::acceptAll);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() {
    ProxyConnection.closeQuietly(listener);
    sockets.forEach(ProxyConnection::closeQuietly);
  }

  private void acceptAll() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket();
        relay(client, server, () -> serve(client, server));
      }
    } catch (IOException closed) {
      close();
    }
  }

  private void serve(Socket client, Socket server) throws IOException {
    server.connect(Loopback.address(target.port()));
    server.setTcpNoDelay(true);
    client.setTcpNoDelay(true);
    relay(client, server, () -> server.getInputStream().transferTo(client.getOutputStream()));
    InputStream in = new BufferedInputStream(client.getInputStream());
    OutputStream out = new BufferedOutputStream(server.getOutputStream());
    while (true) {
      write(rules.apply(read(in)), out);
      if (in.available() == 0) {
        out.flush();
      }
    }
  }

  private interface Traffic {
    void carry() throws IOException;
  }

  /** Carries one direction on a thread of its own. Its end closes both sides. */
  private void relay(Socket client, Socket server, Traffic traffic) {
    List<Socket> both = List.of(client, server);
    sockets.addAll(both);
    Daemons.start(
        "service-relay",
        () -> {
          try {
            traffic.carry();
          } catch (IOException expected) {
            // One side has closed the connection.
          } finally {
            both.forEach(ProxyConnection::closeQuietly);
            both.forEach(sockets::remove);
          }
        });
  }

  private static List<String> read(InputStream in) throws IOException {
    List<String> words = new ArrayList<>();
    for (int left = length(in, '*'); left > 0; left--) {
      words.add(new String(in.readNBytes(length(in, '$')), ISO_8859_1));
      in.skipNBytes(LINE_END.length);
    }
    return words;
  }

  private static int length(InputStream in, char type) throws IOException {
    if (in.read() != type) {
      throw new EOFException("No command follows");
    }
    int length = 0;
    for (int digit = in.read(); digit >= '0'; digit = in.read()) {
      length = length * 10 + digit - '0';
    }
    in.skipNBytes(1);
    return length;
  }

  private static void write(List<String> words, OutputStream out) throws IOException {
    line("*" + words.size(), out);
    for (String word : words) {
      line("$" + word.length(), out);
      line(word, out);
    }
  }

  private static void line(String text, OutputStream out) throws IOException {
    out.write(text.getBytes(ISO_8859_1));
    out.write(LINE_END);
  }
}
