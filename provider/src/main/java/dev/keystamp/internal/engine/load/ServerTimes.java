package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.HoldOps.LastChange;
import dev.keystamp.internal.store.op.LoadOps.FillSince;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.TouchOps.Ping;

/** Turns readings of this JVM's monotonic clock into Redis's microseconds. */
public final class ServerTimes {
  private final Gateway gateway;
  private final MonotonicClock clock;

  public ServerTimes(Gateway gateway, MonotonicClock clock) {
    this.clock = clock;
    this.gateway = gateway;
  }

  /**
   * A time that a partition's clock had reached at that moment; 0 if Redis has never answered. It
   * takes a round trip at most once a minute.
   */
  public long at(Partition partition, long nanos) {
    if (!partition.clock().recent(clock.nanos())) {
      gateway.write(new Ping(partition));
    }
    return partition.clock().atLeast(nanos);
  }

  /** The same for the present. */
  long now(Partition partition) {
    return at(partition, clock.nanos());
  }

  /** Whether an entry with this version was stored before that moment. */
  boolean before(Partition partition, long version, long nanos) {
    return version < partition.clock().atLeast(nanos) || version < at(partition, nanos);
  }

  /** Asks the journal whether a key has stayed as it was at that moment. */
  boolean unchangedSince(RedisKey redisKey, long nanos) {
    Reply reply = gateway.write(new LastChange(redisKey));
    return reply.applied() && reply.stamp() < at(redisKey.partition(), nanos);
  }

  /** The basis of a load in a transaction. This does not block. */
  Basis of(Snapshot snapshot, Partition partition, boolean overwrites) {
    partition.keepJournal();
    long began = snapshot.beganNanos();
    // Later replies may have been slower, and give a bound that is further off.
    if (partition.clock().recent(clock.nanos())) {
      return Basis.since(partition.clock().atLeast(began), overwrites);
    }
    return (redisKey, content, shows) ->
        new FillSince(redisKey, content, at(partition, began), overwrites, shows);
  }
}
