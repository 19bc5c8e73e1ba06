package dev.keystamp.internal.engine.index;

import dev.keystamp.Index;
import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.engine.load.Fills;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.scan.Sweeper;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.IndexOps.BeginLoadBy;
import dev.keystamp.internal.store.op.IndexOps.Disown;
import dev.keystamp.internal.store.op.IndexOps.Fence;
import dev.keystamp.internal.store.op.IndexOps.NoteMissing;
import dev.keystamp.internal.store.op.IndexOps.Prune;
import dev.keystamp.internal.store.op.LoadOps.BeginLoad;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/** Reads, loads and removals by secondary key. */
public final class Indexes<K, V> {

  private final CacheDefinition<K, V> definition;
  private final Store store;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final Statistics statistics;
  private final Reads<K, V> reads;
  private final Writes<K, V> writes;
  private final Fills<K, V> fills;
  private final FillsInFlight inFlight;
  private final Leases leases;
  private final WakeUps wakeUps;
  private final Sweeper sweeper;
  private final OwnerHints hints = new OwnerHints();

  public Indexes(
      CacheDefinition<K, V> definition,
      Store store,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Expiry expiry,
      Statistics statistics,
      Reads<K, V> reads,
      Writes<K, V> writes,
      Fills<K, V> fills,
      FillsInFlight inFlight,
      Leases leases,
      WakeUps wakeUps,
      Sweeper sweeper) {
    this.definition = definition;
    this.store = store;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.expiry = expiry;
    this.statistics = statistics;
    this.reads = reads;
    this.writes = writes;
    this.fills = fills;
    this.inFlight = inFlight;
    this.leases = leases;
    this.wakeUps = wakeUps;
    this.sweeper = sweeper;
  }

  /** The value that has this key in a unique index. */
  public <I> @Nullable V get(Index<V, I> index, I key) {
    long start = statistics.start();
    return reads.finish(lookUp(index, declaredKey(index, key, true)), start).value();
  }

  private <I> byte[] declaredKey(Index<V, I> index, I key, boolean mustBeUnique) {
    if (!codec.declares(index)) {
      throw new IllegalArgumentException(
          "Cache '%s' has no %s; add it to the cache's KeystampConfiguration"
              .formatted(definition.name(), index));
    }
    if (mustBeUnique && !index.isUnique()) {
      throw new IllegalArgumentException("The " + index + " is not unique; use getAllBy");
    }
    return codec.indexKey(index, key);
  }

  private Reading<V> lookUp(Index<V, ?> index, byte[] indexKey) {
    Reading<V> reading = reads.fromNearBy(indexKey);
    if (reading == null) {
      CompletableFuture<?> filling = inFlight.allSettled();
      reading = findOwner(indexKey);
      if (filling != null && reading.result() == Result.MISS) {
        inFlight.await(filling);
        reading = findOwner(indexKey);
      }
    }
    V value = reading.value();
    return value == null || codec.standsUnder(index, value, indexKey)
        ? reading
        : Reading.without(Result.MISS, reading.redisKey(), 0);
  }

  private Reading<V> findOwner(byte[] indexKey) {
    List<Partition> partitions = store.partitions();
    int hinted = partitions.size() == 1 ? 0 : hints.partitionOf(indexKey);
    if (hinted >= 0) {
      Read ask = reads.readOf(partitions.get(hinted).bookkeepingKey(indexKey), Read.LOOK_UP);
      InvalidationClock.Ticket ticket = reads.ticket();
      Found found = gateway.read(ask);
      Envelope entry = found.envelope();
      if (partitions.size() == 1
          || found.failure() != null
          || (entry != null && hints.confirms(indexKey, entry))) {
        return reads.decode(null, found, ticket);
      }
    }
    List<Read> asks =
        partitions.stream()
            .map(each -> reads.readOf(each.bookkeepingKey(indexKey), Read.LOOK_UP))
            .toList();
    InvalidationClock.Ticket ticket = reads.ticket();
    Found found = sole(gateway.read(asks));
    Envelope entry = found.envelope();
    if (entry != null) {
      hints.note(indexKey, found.redisKey().partition(), entry);
    }
    return reads.decode(null, found, ticket);
  }

  /** Two owners mean that a clash is being settled, so neither counts. */
  private static Found sole(List<Found> answers) {
    Found best = answers.get(0);
    for (Found found : answers.subList(1, answers.size())) {
      if (found.state() == Found.State.LIVE && best.state() == Found.State.LIVE) {
        return Found.missing(found.redisKey());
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
    inFlight.await(inFlight.allSettled());
    Pages pages = store.listedBy(indexKey);
    while (!pages.finished()) {
      long start = statistics.start();
      List<Read> page =
          pages.next(outages::excuseRead).stream()
              .map(redisKey -> new Read(redisKey, Read.LISTED, expiry.sliding()))
              .toList();
      List<Reading<V>> hits = new ArrayList<>(page.size());
      List<Op> prunes = new ArrayList<>();
      for (Found found : gateway.read(page)) {
        if (found.state() == Found.State.MISSING) {
          prunes.add(new Prune(found.redisKey(), indexKey));
        }
        Reading<V> reading = reads.decode(null, found, null);
        V value = reading.value();
        boolean belongs =
            value != null
                && lists(found.envelope(), indexKey)
                && codec.standsUnder(index, value, indexKey);
        K itsKey = belongs ? codec.decodeKey(found.redisKey()) : null;
        if (value != null && itsKey != null && values.put(itsKey, value) == null) {
          hits.add(reading);
        }
      }
      gateway.write(prunes);
      reads.finish(hits, start);
    }
    return values;
  }

  private static boolean lists(@Nullable Envelope envelope, byte[] indexKey) {
    return envelope != null
        && envelope.indexKeys().stream().anyMatch(its -> Arrays.equals(its, indexKey));
  }

  /**
   * Removes the entries that have this key in an index. A fence first voids the loads in flight
   * that turn out to have it. At the end near caches drop what they hold under the key, which may
   * be more than Redis still had.
   */
  public <I> long removeAll(Index<V, I> index, I key) {
    byte[] indexKey = codec.indexKey(index, key);
    inFlight.await(inFlight.allSettled());
    List<RedisAccessException> failures = new ArrayList<>();
    List<Partition> fenced = fence(indexKey, failures);
    long removed = 0;
    Pages pages = store.listedBy(indexKey, fenced);
    List<RedisAccessException> unlisted = new ArrayList<>();
    CacheEntryListenerException broken = null;
    while (!pages.finished()) {
      try {
        removed += writes.removeListed(pages.next(unlisted::add), indexKey);
      } catch (RedisAccessException e) {
        unlisted.add(e);
      } catch (CacheEntryListenerException e) {
        broken = broken == null ? e : broken;
      }
    }
    if (!unlisted.isEmpty()) {
      fenced.forEach(partition -> gateway.owe(new Fence(partition, indexKey)));
    }
    failures.addAll(unlisted);
    gateway
        .writeAll(partition -> new Disown(partition, indexKey, /* nearOnly= */ true))
        .forEach(reply -> Optional.ofNullable(reply.failure()).ifPresent(failures::add));
    failures.forEach(outages::excuseWrite);
    if (broken != null) {
      throw broken;
    }
    return removed;
  }

  /** Returns the partitions that took the fence. Each of the others is owed the group instead. */
  private List<Partition> fence(byte[] indexKey, List<RedisAccessException> failures) {
    List<Fence> fences =
        store.partitions().stream().map(partition -> new Fence(partition, indexKey)).toList();
    List<Reply> replies = gateway.write(fences);
    List<Partition> fenced = new ArrayList<>();
    for (int i = 0; i < fences.size(); i++) {
      RedisAccessException failure = replies.get(i).failure();
      if (failure == null) {
        fenced.add(fences.get(i).partition());
      } else {
        failures.add(failure);
      }
      if (replies.get(i).status() == Reply.Status.CLEARED_INSTEAD) {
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
    long start = statistics.start();
    Reading<V> reading = reads.finish(lookUp(index, indexKey), start);
    if (reading.result() == Result.HIT) {
      return reading.value();
    }
    Beginning beginning = begin(indexKey);
    RedisKey turn = store.loadKeyOf(indexKey);
    Leases.Lease lease = null;
    long awaited = 0;
    try (WakeUps.Wait wait = wakeUps.begin(definition.settings().loadWait())) {
      while (reading.result() == Result.MISS
          && !beginning.missing
          && lease == null
          && !wait.over()) {
        Reply reply =
            gateway.write(
                new BeginLoad(turn, /* awaited= */ true, leases.millis(), 0, false, false));
        if (reply.applied()) {
          lease = leases.keep(turn, reply);
        } else if (reply.status() != Reply.Status.LOADING || leases.heldByCaller(turn, reply)) {
          break;
        } else if (awaited != 0 && awaited != reply.stamp()) {
          break; // Nobody waits for a second load of another's.
        } else {
          awaited = reply.stamp();
          wait.pause(turn);
          beginning = begin(indexKey);
        }
        reading = lookUp(index, indexKey);
      }
      return reading.result() == Result.HIT || beginning.missing
          ? reading.value()
          : load(indexKey, beginning, loader, keyOf);
    } finally {
      if (lease != null) {
        leases.forget(lease);
        gateway.write(lease.release(Life.KEEP));
      }
    }
  }

  /**
   * The start of a load by secondary key.
   *
   * @param times the time in each partition that answered
   * @param missing whether all partitions remember that there is no such row
   */
  private record Beginning(Map<Partition, Long> times, boolean missing) {}

  /** The entry's key is unknown until the end, so the journal watches all keys meanwhile. */
  private Beginning begin(byte[] indexKey) {
    long absentMillis = definition.settings().absentTtl().toMillis();
    List<BeginLoadBy> ops =
        store.partitions().stream()
            .map(each -> new BeginLoadBy(missingKey(each, indexKey), absentMillis))
            .toList();
    List<Reply> replies = gateway.write(ops);
    Map<Partition, Long> times = new HashMap<>();
    for (int i = 0; i < ops.size(); i++) {
      if (replies.get(i).failure() == null) {
        times.put(ops.get(i).partition(), replies.get(i).stamp());
      }
    }
    return new Beginning(
        times,
        absentMillis > 0
            && replies.stream().allMatch(reply -> reply.status() == Reply.Status.PRESENT));
  }

  private static RedisKey missingKey(Partition partition, byte[] indexKey) {
    return partition.bookkeepingKey(Bytes.join(new byte[] {'m', ':'}, indexKey));
  }

  private @Nullable V load(
      byte[] indexKey,
      Beginning beginning,
      Supplier<@Nullable V> loader,
      Function<? super V, ? extends K> keyOf) {
    V value = statistics.observer().load(1, () -> Optional.ofNullable(loader.get())).orElse(null);
    long absentMillis = definition.settings().absentTtl().toMillis();
    if (value == null && absentMillis > 0) {
      gateway.write(
          beginning.times.entrySet().stream()
              .map(
                  each ->
                      new NoteMissing(
                          missingKey(each.getKey(), indexKey), each.getValue(), absentMillis))
              .toList());
    }
    if (value != null) {
      K key = Objects.requireNonNull(keyOf.apply(value), "the loaded value's key");
      RedisKey redisKey = codec.keyOf(key);
      Long began = beginning.times.get(redisKey.partition());
      if (began != null) {
        // Those who wait for this load look the entry up as soon as its lease has gone.
        fills.fillSince(key, redisKey, value, began, /* overwrites= */ true);
        inFlight.await(redisKey);
      }
    }
    return value;
  }
}
