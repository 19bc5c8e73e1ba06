package dev.keystamp.internal.transport.connection;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ClosedChannelException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.JedisClientConfig;

/**
 * Opens logged-in connections and closes all that are left at the end. Only background threads
 * connect: a name look-up and the user's supplier of credentials obey no deadline.
 */
public final class Connector {
  /** How long a probe or a poll may take, whatever the callers' time-out. */
  public static final long BACKGROUND_NANOS = SECONDS.toNanos(2);

  /** How long a server that has refused the set-up is left alone. */
  private static final long REFUSAL_NANOS = SECONDS.toNanos(1);

  private static final int OUTPUT_BYTES = 32 * 1024;

  private record Refusal(RedisSetupException failure, long at) {}

  /** Asks for no protocol, so that the connection speaks RESP2, which every server has. */
  private record ClientConfig(Login login, int database) implements JedisClientConfig {
    @Override
    public @Nullable String getUser() {
      return login.user();
    }

    @Override
    public @Nullable String getPassword() {
      return login.password();
    }

    @Override
    public int getDatabase() {
      return database;
    }

    @Override
    public boolean isAutoNegotiateProtocol() {
      return false;
    }

    @Override
    public ClientSetInfoConfig getClientSetInfoConfig() {
      return ClientSetInfoConfig.DISABLED;
    }
  }

  private final ConnectionSettings settings;
  private final MonotonicClock clock;
  private final LoginRenewal renewal;
  private final Set<DeadlineChannel> channels = ConcurrentHashMap.newKeySet();
  private final Map<Address, Refusal> refusals = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public Connector(ConnectionSettings settings, Scheduler scheduler) {
    this.settings = settings;
    clock = scheduler.clock();
    renewal =
        new LoginRenewal(
            scheduler,
            settings.credentialsRefresh(),
            () -> obtain(settings.login()),
            (address, login) -> open(address, login, false, BACKGROUND_NANOS));
  }

  /** Connects to a server in any role, and asks who it is. */
  public Connection toServer(Address address, long nanos) {
    return unlessJustRefused(
        address,
        () -> {
          Login login = obtain(settings.login());
          Connection connection = open(address, login, false, nanos);
          renewal.watch(connection, login);
          return connection;
        });
  }

  public Connection toSentinel(Address address, long nanos) {
    return unlessJustRefused(
        address, () -> open(address, obtain(settings.sentinelLogin()), true, nanos));
  }

  /** Whether the transport has been closed. */
  public boolean closed() {
    return closed;
  }

  public void close() {
    closed = true;
    renewal.close();
    channels.forEach(DeadlineChannel::close);
  }

  private Connection unlessJustRefused(Address address, Supplier<Connection> attempt) {
    if (closed) {
      throw Failures.closed();
    }
    refusals.values().removeIf(refusal -> clock.nanos() - refusal.at() >= REFUSAL_NANOS);
    Refusal latest = refusals.get(address);
    if (latest != null) {
      throw latest.failure();
    }
    try {
      return attempt.get();
    } catch (RedisSetupException e) {
      refusals.put(address, new Refusal(e, clock.nanos()));
      throw e;
    }
  }

  private Connection open(Address address, Login login, boolean sentinel, long nanos) {
    Address target = map(address);
    Tls wanted = settings.tls();
    TlsLayer tls =
        wanted == null ? null : new TlsLayer(wanted, address, target, settings.addresses());
    try {
      InetAddress[] hosts = InetAddress.getAllByName(target.host());
      long deadline = clock.nanos() + nanos;
      DeadlineChannel channel = dial(hosts, target.port(), deadline);
      try {
        channel.readBy(deadline);
        channel.writeBy(deadline);
        Socket plain = new StreamSocket(channel.input, channel.output);
        Socket socket = tls == null ? plain : tls.secure(plain);
        // Jedis's own buffer is small, and each time that it is full would cost a system call.
        OutputStream output = new BufferedOutputStream(socket.getOutputStream(), OUTPUT_BYTES);
        Connection connection =
            new Connection(
                address,
                channel,
                new StreamSocket(socket.getInputStream(), output),
                new ClientConfig(login, sentinel ? 0 : settings.database()),
                clock);
        if (!sentinel) {
          connection.identify();
        }
        return connection;
      } catch (IOException | RuntimeException | Error e) {
        channel.close();
        throw e;
      }
    } catch (IOException e) {
      throw TlsLayer.rejected(e)
          ? Failures.setup("TLS with Redis at " + address + " failed: " + e.getMessage(), e)
          : Failures.unreachable(address, e);
    }
  }

  /** Tries a name's addresses in turn, each with an equal share of the time that is left. */
  private DeadlineChannel dial(InetAddress[] hosts, int port, long deadline) throws IOException {
    for (int i = 0; ; i++) {
      DeadlineChannel channel = new DeadlineChannel(clock, channels::remove);
      channels.add(channel);
      try {
        if (closed) {
          throw new ClosedChannelException();
        }
        long now = clock.nanos();
        channel.connect(
            new InetSocketAddress(hosts[i], port), now + (deadline - now) / (hosts.length - i));
        return channel;
      } catch (IOException | IllegalArgumentException e) {
        channel.close();
        if (i == hosts.length - 1) {
          throw new IOException(Failures.reason(e), e);
        }
      }
    }
  }

  private Address map(Address announced) {
    try {
      return settings.addressMap().apply(announced);
    } catch (RuntimeException e) {
      throw Failures.setup("Cannot map the address " + announced, e);
    }
  }

  private static Login obtain(Supplier<Login> logins) {
    try {
      return requireNonNull(logins.get(), "no credentials");
    } catch (RuntimeException e) {
      throw Failures.setup("Cannot get the credentials for Redis", e);
    }
  }
}
