package dev.keystamp.internal.store.history;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.Transport;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one manager knows of its servers' histories. */
public final class Histories {
  private static final Logger LOG = LoggerFactory.getLogger(Histories.class);
  private static final int REMEMBERED = 1024;

  final Transport transport;
  public final MonotonicClock clock;

  /** When each history was first found to have replaced another. */
  private final Map<Long, Long> noticed = new LinkedHashMap<>();

  private final AtomicBoolean stirred = new AtomicBoolean();
  private final AtomicBoolean warnedOfInfo = new AtomicBoolean();
  private volatile long lastLoss;

  public Histories(Transport transport, MonotonicClock clock) {
    this.transport = transport;
    this.clock = clock;
    this.lastLoss = clock.nanos();
    transport.onMasterChange(this::stir);
  }

  /** Notes that some partition may need reconciling though nobody uses it. */
  public void stir() {
    stirred.set(true);
  }

  /** Tells whether that was noted since the last call. */
  public boolean takeStir() {
    return stirred.getAndSet(false);
  }

  /** When a history that this manager had used was last found to have ended, or else its start. */
  public long lastLoss() {
    return lastLoss;
  }

  /** Whether what was written in an earlier history has been handed on whole to this server. */
  boolean handedOn(long earlier, ServerIdentity server) {
    return History.continues(earlier, History.of(server))
        || (server.cluster()
            && transport.masters().stream().anyMatch(slot -> runsAt(slot, earlier, server)));
  }

  private boolean runsAt(int slot, long history, ServerIdentity heir) {
    ServerIdentity last = transport.contactWith(slot).identity();
    if (last != null && !History.continues(history, History.of(last))) {
      return false;
    }
    try {
      ServerIdentity other = transport.identify(slot);
      // A master that has been voted out may not know yet, but its successor names it.
      return other.master()
          && History.continues(history, History.of(other))
          && !Objects.equals(other.replicationId(), heir.previousReplicationId());
    } catch (RedisAccessException unreachable) {
      return false;
    }
  }

  /**
   * Logs, once for all caches, that a server may lack writes. Returns when that was first noticed.
   *
   * @param livedThrough whether this manager had used the history that ended
   */
  synchronized long noteLoss(long history, int slot, boolean livedThrough) {
    Long first = noticed.get(history);
    if (first == null) {
      first = clock.nanos();
      noticed.put(history, first);
      if (noticed.size() > REMEMBERED) {
        noticed.remove(noticed.keySet().iterator().next());
      }
      LOG.warn(
          "Redis at {} has restarted or taken over from another master, and may lack recent writes."
              + " Its entries from before are misses, except in caches with after-failover=keep.",
          transport.masterOf(slot));
    }
    if (livedThrough && first - lastLoss > 0) {
      lastLoss = first;
    }
    return first;
  }

  void warnOfDeniedInfo(int slot) {
    if (!warnedOfInfo.get() && !warnedOfInfo.getAndSet(true)) {
      LOG.warn(
          "Redis at {} does not answer INFO. A restart or failover that brings old entries back is"
              + " then noticed only by a JVM whose own last write is gone, and writes are slower."
              + " Add +info to the user's ACL.",
          transport.masterOf(slot));
    }
  }
}
