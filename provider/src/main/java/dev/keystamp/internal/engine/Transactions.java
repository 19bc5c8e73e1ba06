package dev.keystamp.internal.engine;

import dev.keystamp.internal.engine.Coder.Encoded;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Wire.Option;
import dev.keystamp.internal.store.Wire.Role;
import dev.keystamp.internal.transport.TransportException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Caching for a framework whose reads and writes run in database transactions. Such a reader's
 * snapshot is older than its miss, so a fill names the moment at which the transaction began, and
 * the journal says whether the key has changed since. A writer holds the key empty until it
 * completes.
 *
 * <p>Moments are {@link System#nanoTime} values, and times are microseconds of Redis's clock. No
 * write throws when Redis fails: fills are dropped, and the rest is remembered.
 */
public final class Transactions<K, V> {
  private final Parts<K, V> parts;
  private final Sweeper sweeper;

  Transactions(Parts<K, V> parts, Sweeper sweeper) {
    this.parts = parts;
    this.sweeper = sweeper;
  }

  /**
   * Starts the journal and reads the servers' clocks. Only later transactions can fill.
   *
   * @throws TransportException for any failure but an outage
   */
  public void open() {
    for (Reply reply : parts.gateway().writeAll(partition -> new Op(Kind.PING, partition))) {
      TransportException failure = reply.failure();
      if (failure != null && failure.kind() != TransportException.Kind.OUTAGE) {
        throw failure;
      }
    }
  }

  /** Whether a hit was stored before that moment, and so is no newer than a later snapshot. */
  public boolean predates(Reading<V> hit, long nanos) {
    return hit.version() < hit.slot().partition().clock().atLeast(nanos);
  }

  /** Makes way for a fill if a miss was due to an entry that cannot be decoded here. */
  public void discardUndecodable(Reading<V> miss) {
    if (miss.result() == Reading.Result.MISS && miss.version() != 0) {
      parts.gateway().write(new Op(Kind.TOUCH, miss.slot()).stamp(miss.version()).ttl(0));
    }
  }

  /** Stores a value if nobody has changed or held its key since that moment. */
  public boolean fill(K key, V value, long beganNanos, boolean overwrite) {
    Slot slot = parts.slotOf(key);
    return fill(slot, value, timeAt(slot.partition(), beganNanos), overwrite);
  }

  private boolean fill(Slot slot, V value, long since, boolean overwrite) {
    Op op = new Op(Kind.FILL_SINCE, slot).stamp(since).with(overwrite ? Option.RELOAD : 0);
    Reply reply = parts.gateway().write(storing(op, value));
    if (reply.status() == Reply.Status.REFUSED) {
      parts.observer().refusedFill();
    }
    return reply.applied();
  }

  /** A time that a cache on one clock had reached at that moment; 0 if Redis never answered. */
  public long timeAt(long nanos) {
    return timeAt(parts.store().partitions().get(0), nanos);
  }

  private long timeAt(Partition partition, long nanos) {
    if (!partition.clock().recent(System.nanoTime())) {
      parts.gateway().write(new Op(Kind.PING, partition));
    }
    return partition.clock().atLeast(nanos);
  }

  /**
   * Asks the journal for the latest time at which a key can have changed, and stores the answer
   * under that key until it changes again. There is none while the key is held or Redis is away.
   */
  public OptionalLong recordLastChange(K key, LongFunction<V> asValue) {
    Slot slot = parts.slotOf(key);
    Reply reply = parts.gateway().write(new Op(Kind.LAST_CHANGE, slot));
    // A time to come is the deadline of a hold that Redis has lost, or that it cannot rule out.
    if (!reply.applied() || reply.stamp() > reply.receipt().now()) {
      return OptionalLong.empty();
    }
    fill(slot, asValue.apply(reply.stamp()), reply.stamp() + 1, false);
    return OptionalLong.of(reply.stamp());
  }

  /** Removes an entry and keeps its key empty for at most this long. Returns the hold's token. */
  public long hold(K key, Duration limit) {
    return parts
        .gateway()
        .write(new Op(Kind.HOLD, parts.slotOf(key)).ttl(limit.toMillis()))
        .stamp();
  }

  /**
   * Ends a hold, also if the value cannot be encoded. The value is stored only if no other writer
   * came near the key meanwhile. An unknown token, such as 0, removes the entry and ends no hold.
   */
  public boolean release(K key, long token, @Nullable V value) {
    Op op = new Op(Kind.END_HOLD, parts.slotOf(key)).stamp(token);
    Reply reply;
    try {
      if (value != null) {
        storing(op, value);
      }
    } finally {
      reply = parts.gateway().write(op);
    }
    return value != null && reply.applied();
  }

  /** Removes all entries. Holds stay. */
  public void clear() {
    parts.gateway().writeAll(partition -> new Op(Kind.CLEAR, partition));
    sweeper.request();
  }

  /** Clears the cache and keeps it empty for at most this long. Returns the hold's token. */
  public long holdAll(Duration limit) {
    long token = ThreadLocalRandom.current().nextLong();
    holdAll(token, limit.toMillis());
    return token;
  }

  /** Ends a hold on the whole cache, and clears it again. */
  public void releaseAll(long token) {
    holdAll(token, 0);
  }

  private void holdAll(long token, long millis) {
    parts
        .gateway()
        .writeAll(
            partition -> new Op(Kind.HOLD_ALL, partition).member(token, Role.HOLD).ttl(millis));
    sweeper.request();
  }

  private Op storing(Op op, V value) {
    Encoded encoded = parts.coder().encode(value);
    long life = parts.expiry().ofLoad(parts.expiry().creation());
    return op.body(encoded.body(), encoded.indexKeys()).ttl(parts.expiry().kept(life));
  }
}
