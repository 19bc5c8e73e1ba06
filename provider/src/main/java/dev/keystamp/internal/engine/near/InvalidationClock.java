package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether what was read from Redis may have been replaced since. It guards this race:
 *
 * <ol>
 *   <li>Redis answers a read with the old value.
 *   <li>A write commits, its announcement arrives, and there is no copy to drop yet.
 *   <li>The reader keeps the old value.
 * </ol>
 *
 * <p>So a reader takes a ticket before it asks Redis, and what it got is outdated once its
 * partition or one of its names has been dropped. Names share stripes, so a drop may outdate a few
 * others too.
 */
public class InvalidationClock {
  private static final int STRIPES = 1024;

  /** Taken before a read goes to Redis. */
  public record Ticket(long number, long takenAt) {}

  private final AtomicLong tickets = new AtomicLong(1);
  private final AtomicLongArray partitionDropped = new AtomicLongArray(Partition.NUMBERS);

  /** Made for the first ticket. Until then there is nothing to outdate. */
  private volatile @Nullable AtomicLongArray nameDropped;

  /** An entry's names: its key in Redis and its index keys. */
  static List<Bytes> namesOf(RedisKey redisKey, Envelope envelope) {
    List<Bytes> names = new ArrayList<>(1 + envelope.indexKeys().size());
    names.add(redisKey.bytes());
    envelope.indexKeys().forEach(indexKey -> names.add(new Bytes(indexKey)));
    return names;
  }

  final Ticket ticket(long now) {
    if (nameDropped == null) {
      synchronized (this) {
        if (nameDropped == null) {
          nameDropped = new AtomicLongArray(STRIPES);
        }
      }
    }
    return new Ticket(tickets.get(), now);
  }

  /** Returns a number above all tickets given out so far, and not above later ones. */
  long advance() {
    return tickets.incrementAndGet();
  }

  public void drop(Bytes name) {
    AtomicLongArray stripes = nameDropped;
    if (stripes != null) {
      stripes.accumulateAndGet(stripe(name), tickets.incrementAndGet(), Math::max);
    }
  }

  public final void dropAll(Partition partition) {
    partitionDropped.accumulateAndGet(partition.number(), advance(), Math::max);
  }

  final boolean droppedSince(long ticket, int partition) {
    return partitionDropped.get(partition) > ticket;
  }

  final boolean droppedSince(long ticket, List<Bytes> names) {
    AtomicLongArray stripes = nameDropped;
    for (Bytes name : names) {
      if (stripes == null || stripes.get(stripe(name)) > ticket) {
        return true;
      }
    }
    return false;
  }

  private static int stripe(Bytes name) {
    return (name.hashCode() * 0x9E3779B9) >>> 22;
  }
}
