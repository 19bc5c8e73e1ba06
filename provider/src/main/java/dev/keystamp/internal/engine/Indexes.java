package dev.keystamp.internal.engine;

import dev.keystamp.Index;
import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.engine.Reading.Result;
import dev.keystamp.internal.engine.Step.Plan;
import dev.keystamp.internal.store.Found;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Read;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Wire.Option;
import dev.keystamp.internal.transport.TransportException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/** Reads, loads and removals by secondary key. Each asks every partition. */
public final class Indexes<K, V> {
  /** A load by secondary key that takes more than half of this may not be stored. */
  private static final long JOURNAL_MILLIS = TimeUnit.MINUTES.toMillis(1);

  private final Parts<K, V> parts;
  private final Reads<K, V> reads;
  private final Writes<K, V> writes;
  private final Loads<K, V> loads;
  private final Commits<K, V> commits;
  private final Leases leases;
  private final WakeUps wakeUps;
  private final Sweeper sweeper;

  Indexes(
      Parts<K, V> parts,
      Reads<K, V> reads,
      Writes<K, V> writes,
      Loads<K, V> loads,
      Commits<K, V> commits,
      Leases leases,
      WakeUps wakeUps,
      Sweeper sweeper) {
    this.parts = parts;
    this.reads = reads;
    this.writes = writes;
    this.loads = loads;
    this.commits = commits;
    this.leases = leases;
    this.wakeUps = wakeUps;
    this.sweeper = sweeper;
  }

  /** The value that has this key in a unique index. */
  public <I> @Nullable V get(Index<V, I> index, I key) {
    long start = parts.statistics().start();
    return reads.finish(lookUp(index, declaredKey(index, key, true)), start).value();
  }

  private <I> byte[] declaredKey(Index<V, I> index, I key, boolean mustBeUnique) {
    if (!parts.coder().declares(index)) {
      throw new IllegalArgumentException(
          "Cache '%s' has no %s; add it to the cache's KeystampConfiguration"
              .formatted(parts.name(), index));
    }
    if (mustBeUnique && !index.isUnique()) {
      throw new IllegalArgumentException("The " + index + " is not unique; use getAllBy");
    }
    return parts.coder().indexKey(index, key);
  }

  private Reading<V> lookUp(Index<V, ?> index, byte[] indexKey) {
    Reading<V> reading = reads.fromNearBy(indexKey);
    if (reading == null) {
      List<Read> asks = new ArrayList<>(1);
      for (Partition partition : parts.store().partitions()) {
        asks.add(reads.readOf(partition.side(indexKey), Read.LOOK_UP));
      }
      Drops.Ticket ticket = reads.ticket();
      reading = reads.decode(null, sole(parts.gateway().read(asks)), ticket);
    }
    V value = reading.value();
    return value == null || parts.coder().standsUnder(index, value, indexKey)
        ? reading
        : Reading.without(Result.MISS, reading.slot(), 0);
  }

  /** Two owners mean that a clash is being settled, so neither counts. */
  private static Found sole(List<Found> answers) {
    Found best = answers.get(0);
    for (Found found : answers.subList(1, answers.size())) {
      if (found.state() == Found.State.LIVE && best.state() == Found.State.LIVE) {
        return Found.missing(found.slot());
      }
      if (found.state() == Found.State.LIVE
          || (found.failure() != null && best.state() != Found.State.LIVE)) {
        best = found;
      }
    }
    return best;
  }

  /** The entries that have this key in an index. */
  public <I> Map<K, V> getAll(Index<V, I> index, I key) {
    byte[] indexKey = declaredKey(index, key, false);
    Map<K, V> values = new LinkedHashMap<>();
    Pages pages = parts.store().listedBy(indexKey);
    while (!pages.finished()) {
      long start = parts.statistics().start();
      List<Read> page =
          pages.next(parts.gateway()::excuseRead).stream()
              .map(slot -> new Read(slot, Read.LISTED, parts.expiry().sliding()))
              .toList();
      List<Reading<V>> hits = new ArrayList<>(page.size());
      List<Op> prunes = new ArrayList<>();
      for (Found found : parts.gateway().read(page)) {
        if (found.state() == Found.State.MISSING) {
          prunes.add(new Op(Kind.PRUNE, found.slot()).indexKey(indexKey));
        }
        Reading<V> reading = reads.decode(null, found, null);
        V value = reading.value();
        boolean belongs =
            value != null
                && lists(found.envelope(), indexKey)
                && parts.coder().standsUnder(index, value, indexKey);
        K itsKey = belongs ? parts.coder().decodeKey(found.slot()) : null;
        if (value != null && itsKey != null && values.put(itsKey, value) == null) {
          hits.add(reading);
        }
      }
      parts.gateway().write(prunes);
      reads.finish(hits, start);
    }
    return values;
  }

  private static boolean lists(@Nullable Envelope envelope, byte[] indexKey) {
    return envelope != null
        && envelope.indexKeys().stream().anyMatch(its -> Arrays.equals(its, indexKey));
  }

  /**
   * Removes the entries that have this key in an index. A fence first voids the loads in flight,
   * whose index keys nobody knows yet. At the end near caches drop what they hold under the key,
   * which may be more than Redis still had.
   */
  public <I> long removeAll(Index<V, I> index, I key) {
    byte[] indexKey = parts.coder().indexKey(index, key);
    List<TransportException> failures = new ArrayList<>();
    List<Partition> fenced = fence(index, failures);
    long removed = 0;
    Pages pages = parts.store().listedBy(indexKey, fenced);
    List<TransportException> unlisted = new ArrayList<>();
    CacheEntryListenerException broken = null;
    while (!pages.finished()) {
      try {
        removed += writes.removeListed(pages.next(unlisted::add), indexKey);
      } catch (TransportException e) {
        unlisted.add(e);
      } catch (CacheEntryListenerException e) {
        broken = broken == null ? e : broken;
      }
    }
    if (!unlisted.isEmpty()) {
      parts.gateway().oweClears(fenced);
    }
    failures.addAll(unlisted);
    parts
        .gateway()
        .writeAll(
            partition -> new Op(Kind.DISOWN, partition).indexKey(indexKey).with(Option.NEAR_ONLY))
        .forEach(reply -> Optional.ofNullable(reply.failure()).ifPresent(failures::add));
    failures.forEach(parts.gateway()::excuseWrite);
    if (broken != null) {
      throw broken;
    }
    return removed;
  }

  /** Returns the partitions that took the fence. Each of the others is owed a clear instead. */
  private List<Partition> fence(Index<V, ?> index, List<TransportException> failures) {
    List<Op> fences =
        parts.store().partitions().stream()
            .map(partition -> new Op(Kind.FENCE, partition).index(Coder.nameOf(index)))
            .toList();
    List<Reply> replies = parts.gateway().write(fences);
    List<Partition> fenced = new ArrayList<>();
    for (int i = 0; i < fences.size(); i++) {
      TransportException failure = replies.get(i).failure();
      if (failure == null) {
        fenced.add(fences.get(i).partition());
      } else {
        failures.add(failure);
      }
      if (replies.get(i).status() == Reply.Status.REFUSED) {
        sweeper.request();
      }
    }
    return fenced;
  }

  /** Like {@link #get}, with one load among all JVMs on a miss. */
  public <I> @Nullable V getOrLoad(
      Index<V, I> index,
      I key,
      Supplier<@Nullable V> loader,
      Function<? super V, ? extends K> keyOf) {
    byte[] indexKey = declaredKey(index, key, true);
    long start = parts.statistics().start();
    Reading<V> reading = reads.finish(lookUp(index, indexKey), start);
    if (reading.result() == Result.HIT) {
      return reading.value();
    }
    Slot turn = parts.store().loadSlotOf(indexKey);
    Leases.Lease lease = null;
    try (WakeUps.Wait wait = wakeUps.begin(parts.settings().loadWait())) {
      while (reading.result() == Result.MISS && lease == null && !wait.over()) {
        Reply reply = parts.gateway().write(leases.ask(Kind.LOAD, turn));
        if (reply.applied()) {
          lease = leases.keep(turn, reply);
        } else if (reply.status() != Reply.Status.LOADING || leases.heldByCaller(turn, reply)) {
          break;
        } else {
          wait.pause(turn);
        }
        reading = lookUp(index, indexKey);
      }
      return reading.result() == Result.HIT ? reading.value() : load(loader, keyOf);
    } finally {
      if (lease != null) {
        leases.forget(lease);
        parts.gateway().write(lease.op(Kind.RELEASE));
      }
    }
  }

  /** The entry's key is unknown until the end, so the journal watches all keys meanwhile. */
  private @Nullable V load(Supplier<@Nullable V> loader, Function<? super V, ? extends K> keyOf) {
    List<Partition> partitions = parts.store().partitions();
    List<Reply> opened =
        parts
            .gateway()
            .write(
                partitions.stream()
                    .map(each -> new Op(Kind.JOURNAL, each).ttl(JOURNAL_MILLIS))
                    .toList());
    Map<Partition, Long> began = new HashMap<>();
    for (int i = 0; i < opened.size(); i++) {
      if (opened.get(i).applied()) {
        began.put(partitions.get(i), opened.get(i).receipt().now() + 1);
      }
    }
    V value = parts.observer().load(1, () -> Optional.ofNullable(loader.get())).orElse(null);
    if (value != null) {
      K key = Objects.requireNonNull(keyOf.apply(value), "the loaded value's key");
      Step<K, V> step = new Step<>(Intent.remove(key), parts.slotOf(key));
      commits.prepare(step, Plan.FILL, value);
      step.fillsSince = true;
      step.fillStamp = began.getOrDefault(step.slot.partition(), 0L);
      loads.fill(step.fillStamp == 0 ? List.of() : List.of(step));
    }
    return value;
  }
}
