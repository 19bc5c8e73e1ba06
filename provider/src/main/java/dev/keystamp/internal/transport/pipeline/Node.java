package dev.keystamp.internal.transport.pipeline;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Contact;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.connection.Breaker;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.Connector;
import dev.keystamp.internal.transport.connection.Failures;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One master: its connections, who it is, and the breakers that answer for it while it is unwell.
 */
public final class Node {
  private static final int SMALL_CONNECTIONS = 6;
  private static final int BULK_CONNECTIONS = 3;

  private static final int REPLICATED_CONNECTIONS = 3;

  /** A script that finds nothing to write succeeds, so one success does not end a refusal. */
  private static final long REFUSAL_NANOS = SECONDS.toNanos(1);

  /** Whoever decides where requests go. */
  interface Owner {
    /** Takes back a request that the node did not finish. */
    void resume(Request<?, ?> request, Node from);

    /** Learns that a node may no longer be the master. */
    void suspect();

    /** Learns that a node is not the server that it was. */
    void identityChanged();

    boolean clustered();
  }

  final Address address;
  final Owner owner;
  final Scheduler scheduler;
  final MonotonicClock clock;
  final Replication replication;
  final KnownIdentity known;
  final long timeout;

  /** When the node last showed that it serves commands. */
  volatile long servedAt;

  private final Connector connector;
  private final Breaker down;
  private final Breaker paused;
  private final Breaker refusingWrites;
  private final ConnectionGroup small;
  private final ConnectionGroup bulk;

  private final ConnectionGroup replicated;
  private final List<ConnectionGroup> groups;
  private final NodeMonitor monitor;
  private volatile long refusedWriteAt;
  private volatile boolean retired;

  Node(
      Address address,
      ConnectionSettings settings,
      Connector connector,
      Scheduler scheduler,
      Owner owner) {
    this.address = address;
    this.connector = connector;
    this.scheduler = scheduler;
    this.owner = owner;
    clock = scheduler.clock();
    servedAt = clock.nanos();
    timeout = settings.timeout().toNanos();
    replication = new Replication(address, settings.waitReplicas(), clock);
    known = new KnownIdentity(clock, NodeMonitor.INTERVAL.toNanos() + timeout / 2);
    down = new Breaker("Redis at " + address, clock);
    paused = new Breaker("Redis at " + address, clock);
    refusingWrites = new Breaker("Redis at " + address, clock);
    small = new ConnectionGroup(this, SMALL_CONNECTIONS);
    bulk = new ConnectionGroup(this, BULK_CONNECTIONS);

    replicated = new ConnectionGroup(this, REPLICATED_CONNECTIONS);
    groups = List.of(small, bulk, replicated);
    monitor = new NodeMonitor(this, scheduler);
  }

  /** What the node last said, and when. */
  public Contact contact() {
    return known.contact();
  }

  /** Opens a connection to it. A server that must not be used opens the breaker. */
  public Connection connect(long nanos) {
    return connect(nanos, true);
  }

  /**
   * The same.
   *
   * @param forUse false for a connection that only looks at the server, and is closed again
   */
  Connection connect(long nanos, boolean forUse) {
    Connection connection;
    try {
      connection = connector.toServer(address, nanos);
    } catch (RedisUnavailableException e) {
      if (forUse) {
        known.fellSilent();
      }
      throw e;
    }
    observe(connection.identity(), forUse);
    RedisAccessException objection = objectionTo(connection.identity());
    if (objection != null) {
      connection.close();
      trip(objection);
      throw objection;
    }
    monitor.start();
    return connection;
  }

  /**
   * Asks the server on this connection who it is, and returns the connection if it is still fit for
   * use. Otherwise it opens another, since the node's name may have moved to a better server.
   */
  Connection confirmOrReplace(@Nullable Connection connection, long nanos) {
    if (connection != null) {
      try {
        if (known.sharedBy(connection) != null && !connection.loginOutdated()) {
          connection.finishWithin(nanos);
          observe(connection.identify(), false);
          if (objectionTo(connection.identity()) == null) {
            return connection;
          }
        }
      } catch (IOException | RedisAccessException e) {
        known.fellSilent();
      }
      connection.close();
    }
    return connect(nanos);
  }

  /** The identity under which a pipeline may use the connection now, or null if it must ask. */
  @Nullable ServerIdentity vouchFor(Connection connection, long now) {
    ServerIdentity server = known.recent(now) ? known.sharedBy(connection) : null;
    return server != null && objectionTo(server) == null ? server : null;
  }

  /** What calls fail with at once, or null if the node is thought to be well. */
  @Nullable RedisAccessException failure() {
    return down.failure();
  }

  /** What scripts and writes fail with at once, or null unless the node holds them back. */
  @Nullable RedisAccessException pauseFailure() {
    return paused.failure();
  }

  boolean writesRefused() {
    return paused.failure() != null || refusingWrites.failure() != null;
  }

  boolean inService() {
    return !retired && down.failure() == null;
  }

  /** Whether some pipeline has been under way for a quarter of the time-out. */
  boolean stalled(long now) {
    return groups.stream().anyMatch(group -> group.busySince(now - timeout / 4));
  }

  /** Small calls never queue behind large ones, nor reads behind writes that wait for replicas. */
  ConnectionGroup groupFor(Request<?, ?> request) {
    if (replication.enabled() && !request.batcher.repeatable()) {
      return replicated;
    }
    return request.bulky ? bulk : small;
  }

  /** Opens the breaker, until the monitor finds that the node is back. */
  void trip(RedisAccessException failure) {
    if (!retired && !connector.closed() && down.open(failure)) {
      known.fellSilent();
      evacuate();
      owner.suspect();
      monitor.hurry();
    }
  }

  /** Blames the node for a time-out, unless it was asked too late or has served others since. */
  void tripIfSilent(RedisAccessException failure, long askedAt, long now) {
    if (Math.min(now - servedAt, now - askedAt) > timeout / 2) {
      trip(failure);
    }
  }

  void recover() {
    servedAt = clock.nanos();
    down.close("answers again");
  }

  /** Breaks off the pipelines that are under way, so that their reads go again without scripts. */
  void pauseScripts() {
    String message = "Redis at " + address + " holds back writes and scripts, as in CLIENT PAUSE";
    if (paused.open(Failures.unavailable(message))) {
      servedAt = clock.nanos();
      groups.forEach(ConnectionGroup::breakOff);
    }
  }

  void resumeScripts() {
    paused.close("runs scripts again");
  }

  void refusedWrite(RedisAccessException failure, long now) {
    refusedWriteAt = now;
    refusingWrites.open(failure);
  }

  void acceptedWrite(long now) {
    if (refusingWrites.failure() != null && now - refusedWriteAt > REFUSAL_NANOS) {
      refusingWrites.close("takes writes again");
    }
  }

  /** Stops using the node. Pipelines under way may finish. */
  void retire() {
    retired = true;
    monitor.stop();
    evacuate();
    if (!connector.closed()) {
      List.of(down, paused, refusingWrites).forEach(each -> each.close("is no longer a master"));
    }
  }

  private void observe(ServerIdentity seen, boolean newConnection) {
    if (known.observe(seen, newConnection)) {
      if (!seen.master()) {
        owner.suspect();
      }
      owner.identityChanged();
    }
  }

  /**
   * A cluster's replica does no harm, since it redirects. A change of mode does: JVMs that start
   * afterwards lay their caches out in another way, and would not invalidate what this one reads.
   */
  private @Nullable RedisAccessException objectionTo(ServerIdentity server) {
    if (server.cluster() != owner.clustered()) {
      return Failures.unavailable(
          "Redis at "
              + address
              + (server.cluster() ? " has turned to" : " has left")
              + " cluster mode, which changes where entries are kept. Restart the application");
    }
    return server.cluster() || server.master() ? null : Failures.replica(address);
  }

  private void evacuate() {
    for (ConnectionGroup group : groups) {
      group.evacuate().forEach(request -> owner.resume(request, this));
    }
  }
}
