package dev.keystamp.internal.transport;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ClosedChannelException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Opens logged-in connections and closes all that are left at the end. Only background threads
 * connect: a name look-up and the user's supplier of credentials obey no deadline.
 */
final class Connector {
  /** How long a probe or a poll may take, whatever the callers' time-out. */
  static final long BACKGROUND_NANOS = SECONDS.toNanos(2);

  private final ConnectionSettings settings;
  private final Set<Wire> wires = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  Connector(ConnectionSettings settings) {
    this.settings = settings;
  }

  /** Connects to a server in any role. */
  Connection toServer(Address address, long nanos) {
    return open(
        address,
        settings.login(),
        nanos,
        connection -> {
          selectDatabase(connection);
          connection.ask("PING");
        });
  }

  /** Connects to a server that serves keys: a master, or a cluster node, which redirects. */
  Connection toMaster(Address address, long nanos) {
    return open(
        address,
        settings.login(),
        nanos,
        connection -> {
          selectDatabase(connection);
          Object hello = connection.ask("HELLO", "2");
          if (!Replies.field(hello, "mode").equals("cluster")
              && !Replies.field(hello, "role").equals("master")) {
            throw Failures.replica(address);
          }
        });
  }

  Connection toSentinel(Address address, long nanos) {
    return open(address, settings.sentinelLogin(), nanos, connection -> connection.ask("PING"));
  }

  void close() {
    closed = true;
    wires.forEach(Wire::close);
  }

  private interface Greeting {
    void exchange(Connection connection) throws IOException;
  }

  private void selectDatabase(Connection connection) throws IOException {
    if (settings.database() != 0) {
      connection.ask("SELECT", Integer.toString(settings.database()));
    }
  }

  private Connection open(Address address, Supplier<Login> logins, long nanos, Greeting greeting) {
    if (closed) {
      throw Failures.closed();
    }
    Login login = obtain(logins);
    Tls files = settings.tls();
    TlsLayer tls = files == null ? null : new TlsLayer(files);
    try {
      InetAddress[] hosts = InetAddress.getAllByName(address.host());
      long deadline = System.nanoTime() + nanos;
      Wire wire = dial(hosts, address.port(), deadline);
      try {
        wire.readBy(deadline);
        wire.writeBy(deadline);
        Socket socket = tls == null ? new WireSocket(wire) : tls.secure(wire, address);
        Connection connection =
            new Connection(address, wire, socket.getInputStream(), socket.getOutputStream());
        logIn(connection, login);
        greeting.exchange(connection);
        wire.greeted();
        return connection;
      } catch (IOException | RuntimeException e) {
        wire.close();
        throw e;
      }
    } catch (IOException e) {
      if (TlsLayer.rejected(e)) {
        throw new RedisSetupException(
            "TLS with Redis at " + address + " failed: " + e.getMessage(), e, true);
      }
      throw Failures.unreachable(address, e);
    }
  }

  /** Tries a name's addresses in turn, each with an equal share of the time that is left. */
  private Wire dial(InetAddress[] hosts, int port, long deadline) throws IOException {
    for (int i = 0; ; i++) {
      Wire wire = new Wire(wires::remove);
      wires.add(wire);
      try {
        if (closed) {
          throw new ClosedChannelException();
        }
        long now = System.nanoTime();
        wire.connect(
            new InetSocketAddress(hosts[i], port), now + (deadline - now) / (hosts.length - i));
        return wire;
      } catch (IOException | IllegalArgumentException e) {
        wire.close();
        if (i == hosts.length - 1) {
          throw new IOException(Failures.reason(e), e);
        }
      }
    }
  }

  private static Login obtain(Supplier<Login> logins) {
    try {
      return requireNonNull(logins.get(), "no credentials");
    } catch (RuntimeException e) {
      throw new RedisSetupException("Cannot get the credentials for Redis", e, true);
    }
  }

  private static void logIn(Connection connection, Login login) throws IOException {
    String password = login.password();
    if (password == null) {
      return;
    }
    String user = login.user();
    connection.write(
        user == null ? new String[] {"AUTH", password} : new String[] {"AUTH", user, password});
    connection.flush();
    if (connection.read() instanceof ErrorReply error) {
      // This error repeats the command's arguments.
      String text = error.text().contains("unknown command") ? "AUTH is unknown" : error.text();
      throw new ErrorReply(error.meaning(), text).toSetupFailure(connection.address);
    }
  }
}
