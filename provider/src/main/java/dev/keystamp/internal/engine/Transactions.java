package dev.keystamp.internal.engine;

import dev.keystamp.internal.engine.Coder.Encoded;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Wire.Option;
import dev.keystamp.internal.store.Wire.Role;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Caching for a framework whose reads and writes run in database transactions. Such a reader's
 * snapshot is older than its miss, so a fill names the moment at which the transaction began, and
 * the journal says whether the key has changed since. A writer holds the key empty until it
 * completes.
 *
 * <p>Moments are {@link System#nanoTime} values. No method throws for an outage: fills are dropped,
 * and the rest is remembered.
 */
public final class Transactions<K, V> {
  private final Parts<K, V> parts;
  private final Sweeper sweeper;

  Transactions(Parts<K, V> parts, Sweeper sweeper) {
    this.parts = parts;
    this.sweeper = sweeper;
  }

  /** Starts the journal and reads the servers' clocks. Only later transactions can fill. */
  public void open() {
    parts.gateway().writeAll(partition -> new Op(Kind.PING, partition));
  }

  /** Stores a value if nobody has changed or held its key since that moment. */
  public boolean fill(K key, V value, long beganNanos, boolean overwrite) {
    Slot slot = parts.slotOf(key);
    Partition partition = slot.partition();
    if (!partition.clock().recent(System.nanoTime())) {
      parts.gateway().write(new Op(Kind.PING, partition));
    }
    Op op = new Op(Kind.FILL_SINCE, slot).stamp(partition.clock().atLeast(beganNanos));
    Reply reply = parts.gateway().write(storing(op.with(overwrite ? Option.RELOAD : 0), value));
    if (reply.status() == Reply.Status.REFUSED) {
      parts.observer().refusedFill();
    }
    return reply.applied();
  }

  /** Removes an entry and keeps its key empty for at most this long. Returns the hold's token. */
  public long hold(K key, Duration limit) {
    return parts
        .gateway()
        .write(new Op(Kind.HOLD, parts.slotOf(key)).ttl(limit.toMillis()))
        .stamp();
  }

  /** Ends a hold. The value is stored only if no other writer came near the key meanwhile. */
  public boolean release(K key, long token, @Nullable V value) {
    Op op = new Op(Kind.END_HOLD, parts.slotOf(key)).stamp(token);
    return parts.gateway().write(value == null ? op : storing(op, value)).applied()
        && value != null;
  }

  /** Removes an entry. A hold on its key stays. */
  public void remove(K key) {
    parts.gateway().write(new Op(Kind.WRITE, parts.slotOf(key)));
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
