package dev.keystamp.internal.engine.scan;

import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.near.InvalidationClock.Ticket;
import dev.keystamp.internal.engine.near.NearHolder;
import dev.keystamp.internal.engine.near.NearLease;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the entries of one walk, in batches once that pays. What is read early is a near cache's
 * copy in all but name: it counts only while a lease covers it and no write has dropped it, and is
 * otherwise read again. Writers wait for a holder of a lease, so a short or slow walk takes none.
 */
public final class ReadAhead {
  private static final int QUICK_STEPS = 128;
  private static final long QUICK_NANOS = 2_000_000;

  private record Early(Found found, Ticket ticket) {}

  private final Gateway gateway;
  private final NearHolder holder;
  private final InvalidationClock drops;
  private final Map<Bytes, Early> early = new HashMap<>();

  /** Each quick step of the caller adds one, and a slow one takes a quarter away. */
  private int pace;

  private long returnedAt = System.nanoTime();

  public ReadAhead(Gateway gateway, NearHolder holder, InvalidationClock drops) {
    this.gateway = gateway;
    this.holder = holder;
    this.drops = drops;
  }

  /** Reads an entry as it is now, given the keys that the walk will ask for next. */
  Found read(RedisKey redisKey, Collection<RedisKey> following) {
    boolean quick = System.nanoTime() - returnedAt < QUICK_NANOS;
    pace = quick ? Math.min(pace + 1, 2 * QUICK_STEPS) : pace * 3 / 4;
    boolean pays = pace >= QUICK_STEPS && !following.isEmpty();
    if (pays && !early.containsKey(redisKey.bytes()) && leased(redisKey)) {
      fetch(redisKey, following);
    }
    Found found = stillTrue(early.remove(redisKey.bytes()));
    if (found == null) {
      found = gateway.read(new Read(redisKey, 0, Life.KEEP));
    }
    returnedAt = System.nanoTime();
    return found;
  }

  private boolean leased(RedisKey redisKey) {
    holder.attend(redisKey.partition());
    Ticket ticket = drops.ticket();
    return covered(redisKey, ticket, ticket.takenAt());
  }

  private void fetch(RedisKey first, Collection<RedisKey> following) {
    List<Read> reads = new ArrayList<>(List.of(new Read(first, Read.LIFE, Life.KEEP)));
    for (RedisKey redisKey : following) {
      if (reads.size() >= redisKey.partition().batchItems()) {
        break;
      }
      holder.attend(redisKey.partition());
      reads.add(new Read(redisKey, Read.LIFE, Life.KEEP));
    }
    early.clear();
    Ticket ticket = drops.ticket();
    gateway
        .read(reads)
        .forEach(found -> early.put(found.redisKey().bytes(), new Early(found, ticket)));
  }

  private @Nullable Found stillTrue(@Nullable Early read) {
    Envelope envelope = read == null ? null : read.found.envelope();
    if (read == null || envelope == null) {
      return null;
    }
    RedisKey redisKey = read.found.redisKey();
    long number = read.ticket.number();
    long now = System.nanoTime();
    boolean current =
        covered(redisKey, read.ticket, now)
            && !drops.droppedSince(number, redisKey.partition().number())
            && !drops.droppedSince(number, InvalidationClock.namesOf(redisKey, envelope))
            && read.found.endsAt(read.ticket.takenAt()) - now > 0;
    return current ? read.found : null;
  }

  private boolean covered(RedisKey redisKey, Ticket ticket, long now) {
    NearLease lease = holder.leaseOf(redisKey.partition());
    return lease != null && lease.holds(ticket.number(), now);
  }
}
