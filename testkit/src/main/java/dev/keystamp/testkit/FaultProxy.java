package dev.keystamp.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/**
 * A TCP proxy on the loopback interface that plays a bad network between a client and one server.
 *
 * <p>One fault holds at a time, for open and new connections alike, until another replaces it or
 * {@link #heal} ends it. A delay can be added to any of them. A connection that has lost bytes
 * never carries data in that direction again, so a client cannot be handed the wrong reply.
 */
public final class FaultProxy implements AutoCloseable {
  private static final int BACKLOG = 512;

  private final int targetPort;
  private final @Nullable RedisServer redis;
  private final ServerSocket listener;
  private final NetworkState network = new NetworkState();
  private final Set<ProxyConnection> connections = ConcurrentHashMap.newKeySet();
  private final AtomicInteger accepted = new AtomicInteger();

  private FaultProxy(int targetPort, @Nullable RedisServer redis) throws IOException {
    this.targetPort = targetPort;
    this.redis = redis;
    this.listener = new ServerSocket();
    listener.bind(Loopback.address(0), BACKLOG);
  }

  /** Starts a healthy proxy in front of a server. */
  public static FaultProxy start(RedisServer target) {
    return start(target.port(), target);
  }

  /** Starts a healthy proxy in front of a database server. See {@link Database#urlThrough}. */
  public static FaultProxy start(DatabaseServer target) {
    return start(target.port(), null);
  }

  private static FaultProxy start(int targetPort, @Nullable RedisServer redis) {
    try {
      FaultProxy proxy = new FaultProxy(targetPort, redis);
      Daemons.start("proxy-" + proxy.port(), proxy::acceptAll);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the port that clients connect to. */
  public int port() {
    return listener.getLocalPort();
  }

  /** Returns the Redis server's URL with the proxy's port in it. */
  public String url() {
    return redis().urlThrough(port());
  }

  /**
   * Runs the work on this thread, and returns how many round trips to Redis it waited for. Commands
   * in flight together count once, and one that is sent but not awaited does not count.
   *
   * <p>Replies are held until this thread blocks, outside a JDBC driver. So open the connections
   * beforehand, and give commands a generous timeout. A trip takes some tens of milliseconds.
   */
  public int roundTrips(Runnable work) {
    try (Jedis direct = redis().client()) {
      return new TripCounter(network.gate(), direct::ping).count(work);
    }
  }

  private RedisServer redis() {
    return Objects.requireNonNull(redis, "This proxy is in front of a database, not of Redis");
  }

  /** Returns how many connections clients have made so far, including those that were cut. */
  public int acceptedConnections() {
    return accepted.get();
  }

  /** Returns how many connections are open now. */
  public int openConnections() {
    return connections.size();
  }

  /** Closes the open connections once. New ones are served as before. */
  public void disconnect() {
    // A copy, or a client that reconnects at once could be closed a second time.
    List.copyOf(connections).forEach(ProxyConnection::close);
  }

  /** Closes the open connections, and every new one as it arrives. */
  public void cut() {
    network.set(NetworkState.Fault.CUT);
    disconnect();
  }

  /** Delays every byte by this much in each direction, without limiting throughput. */
  public void delay(Duration eachWay) {
    if (eachWay.isNegative()) {
      throw new IllegalArgumentException("The delay is negative: " + eachWay);
    }
    network.setDelay(eachWay);
  }

  /** Discards all traffic, and leaves connections open. */
  public void blackHole() {
    network.set(NetworkState.Fault.BLACK_HOLE);
  }

  /** Lets commands through and discards the replies: a write is applied, but never confirmed. */
  public void dropReplies() {
    network.set(NetworkState.Fault.DROP_REPLIES);
  }

  /** Holds all traffic back, and delivers it late, when the fault ends. */
  public void stall() {
    network.set(NetworkState.Fault.STALL);
  }

  /** Ends the fault and the delay, and closes the connections that lost bytes. */
  public void heal() {
    network.setDelay(Duration.ZERO);
    network.set(NetworkState.Fault.NONE);
    connections.forEach(ProxyConnection::closeIfDamaged);
  }

  /** Closes the proxy and its connections. The server keeps running. */
  @Override
  public void close() {
    ProxyConnection.closeQuietly(listener);
    cut();
  }

  private void acceptAll() {
    while (!listener.isClosed()) {
      try {
        serve(listener.accept());
      } catch (IOException closed) {
        close();
      }
    }
  }

  private void serve(Socket client) {
    accepted.incrementAndGet();
    ProxyConnection connection = new ProxyConnection(client, network, connections::remove);
    // Listed before the fault is read, so that a concurrent cut() cannot miss it.
    connections.add(connection);
    if (network.fault() == NetworkState.Fault.CUT) {
      connection.close();
    } else {
      connection.open(targetPort);
    }
  }
}
