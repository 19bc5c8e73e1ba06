package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.engine.Drops.Ticket;
import dev.keystamp.internal.store.Bytes;
import dev.keystamp.internal.store.Found;
import dev.keystamp.internal.store.Read;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Wire.Life;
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
final class ReadAhead {
  private static final int QUICK_STEPS = 128;
  private static final long QUICK_NANOS = 2_000_000;

  private record Early(Found found, Ticket ticket) {}

  private final Gateway gateway;
  private final NearHolder holder;
  private final Drops drops;
  private final Map<Bytes, Early> early = new HashMap<>();

  /** Each quick step of the caller adds one, and a slow one takes a quarter away. */
  private int pace;

  private long returnedAt = System.nanoTime();

  ReadAhead(Gateway gateway, NearHolder holder, Drops drops) {
    this.gateway = gateway;
    this.holder = holder;
    this.drops = drops;
  }

  /** Reads an entry as it is now, given the keys that the walk will ask for next. */
  Found read(Slot slot, Collection<Slot> following) {
    boolean quick = System.nanoTime() - returnedAt < QUICK_NANOS;
    pace = quick ? Math.min(pace + 1, 2 * QUICK_STEPS) : pace * 3 / 4;
    boolean pays = pace >= QUICK_STEPS && !following.isEmpty();
    if (pays && !early.containsKey(slot.key()) && leased(slot)) {
      fetch(slot, following);
    }
    Found found = stillTrue(early.remove(slot.key()));
    if (found == null) {
      found = gateway.read(new Read(slot, 0, Life.KEEP));
    }
    returnedAt = System.nanoTime();
    return found;
  }

  private boolean leased(Slot slot) {
    holder.attend(slot.partition());
    Ticket ticket = drops.ticket();
    return covered(slot, ticket, ticket.takenAt());
  }

  private void fetch(Slot first, Collection<Slot> following) {
    List<Read> reads = new ArrayList<>(List.of(new Read(first, Read.LIFE, Life.KEEP)));
    for (Slot slot : following) {
      if (reads.size() >= slot.partition().batchItems()) {
        break;
      }
      holder.attend(slot.partition());
      reads.add(new Read(slot, Read.LIFE, Life.KEEP));
    }
    early.clear();
    Ticket ticket = drops.ticket();
    gateway.read(reads).forEach(found -> early.put(found.slot().key(), new Early(found, ticket)));
  }

  private @Nullable Found stillTrue(@Nullable Early read) {
    Envelope envelope = read == null ? null : read.found.envelope();
    if (read == null || envelope == null) {
      return null;
    }
    Slot slot = read.found.slot();
    long number = read.ticket.number();
    long now = System.nanoTime();
    boolean current =
        covered(slot, read.ticket, now)
            && !drops.droppedSince(number, slot.partition().number())
            && !drops.droppedSince(number, Drops.namesOf(slot, envelope))
            && read.found.endsAt(read.ticket.takenAt()) - now > 0;
    return current ? read.found : null;
  }

  private boolean covered(Slot slot, Ticket ticket, long now) {
    NearLease lease = holder.leaseOf(slot.partition());
    return lease != null && lease.holds(ticket.number(), now);
  }
}
