package dev.keystamp.internal.transport;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One master: its connections, and the breaker that answers for it while it is away. */
final class Node {
  private static final int SMALL_LANES = 6;
  private static final int BULK_LANES = 3;
  private static final int REPLICATED_LANES = 3;
  private static final long FIRST_PROBE_MILLIS = 10;
  private static final long MAX_PROBE_MILLIS = 250;

  /** Whoever decides where tickets go. */
  interface Owner {
    /** Takes back a ticket that the node did not finish. */
    void resume(Ticket<?, ?> ticket, Node from);

    /** Learns that a node may no longer be the master. */
    void suspect();

    boolean clustered();
  }

  final Address address;
  final Owner owner;
  final Background background;
  final Replication replication;
  final long timeout;

  /** When the node last showed that it serves commands. */
  volatile long servedAt = System.nanoTime();

  private final Connector connector;
  private final Breaker breaker;
  private final Lanes small = new Lanes(this, SMALL_LANES);
  private final Lanes bulk = new Lanes(this, BULK_LANES);
  private final Lanes replicated = new Lanes(this, REPLICATED_LANES);
  private volatile boolean retired;

  Node(
      Address address,
      ConnectionSettings settings,
      Connector connector,
      Background background,
      Owner owner) {
    this.address = address;
    this.connector = connector;
    this.background = background;
    this.owner = owner;
    timeout = settings.timeout().toNanos();
    replication = new Replication(address, settings.waitReplicas());
    breaker = new Breaker("Redis at " + address);
  }

  /** What calls fail with at once, or null if the node is thought to be well. */
  @Nullable RedisAccessException failure() {
    return breaker.failure();
  }

  boolean inService() {
    return !retired && breaker.failure() == null;
  }

  /** Small calls never queue behind large ones, nor reads behind writes that wait for replicas. */
  Lanes lanesFor(Ticket<?, ?> ticket) {
    if (replication.enabled() && !ticket.batcher.repeatable()) {
      return replicated;
    }
    return ticket.bulky ? bulk : small;
  }

  Connection connect() {
    return connector.toMaster(address, timeout);
  }

  /** Opens the breaker, and probes in the background until the node is back. */
  void trip(RedisAccessException failure) {
    if (!retired && !background.closed() && breaker.open(failure)) {
      evacuate();
      owner.suspect();
      background.execute(this::probeUntilBack);
    }
  }

  /** Blames the node for a time-out, unless it was asked too late or has served others since. */
  void tripIfSilent(RedisAccessException failure, long askedAt, long now) {
    if (Math.min(now - servedAt, now - askedAt) > timeout / 2) {
      trip(failure);
    }
  }

  /** Stops using the node. Flights under way may finish. */
  void retire() {
    retired = true;
    evacuate();
  }

  private void evacuate() {
    for (Lanes lanes : List.of(small, bulk, replicated)) {
      lanes.evacuate().forEach(ticket -> owner.resume(ticket, this));
    }
  }

  private void probeUntilBack() {
    long pause = FIRST_PROBE_MILLIS;
    while (background.pause(pause)) {
      if (retired || answers()) {
        servedAt = System.nanoTime();
        breaker.close(retired ? "is no longer a master" : "answers again");
        return;
      }
      pause = Math.min(2 * pause, MAX_PROBE_MILLIS);
    }
  }

  private boolean answers() {
    try {
      Connection connection = connector.toMaster(address, Connector.BACKGROUND_NANOS);
      try {
        connection.ask("PING");
        return !owner.clustered() || ClusterScout.isUp(connection.ask("CLUSTER", "INFO"));
      } finally {
        connection.close();
      }
    } catch (RedisAccessException e) {
      // A wrong password is not an outage: calls must get through to be told so.
      return !(e instanceof RedisUnavailableException);
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }
}
