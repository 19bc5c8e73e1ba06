package dev.keystamp.internal.engine.index;

import dev.keystamp.Index;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.IndexOps.Prune;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads by secondary key. */
public final class IndexLookups<K, V> {
  private final CacheDefinition<K, V> definition;
  private final Store store;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final Statistics statistics;
  private final Reads<K, V> reads;
  private final FillsInFlight inFlight;
  private final OwnerHints hints = new OwnerHints();

  public IndexLookups(
      CacheDefinition<K, V> definition,
      Store store,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Expiry expiry,
      Statistics statistics,
      Reads<K, V> reads,
      FillsInFlight inFlight) {
    this.definition = definition;
    this.store = store;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.expiry = expiry;
    this.statistics = statistics;
    this.reads = reads;
    this.inFlight = inFlight;
  }

  /** The value that has this key in a unique index. */
  public <I> @Nullable V get(Index<V, I> index, I key) {
    return read(index, declaredKey(index, key, true)).value();
  }

  Reading<V> read(Index<V, ?> index, byte[] indexKey) {
    long start = statistics.start();
    return reads.finish(lookUp(index, indexKey), start);
  }

  <I> byte[] declaredKey(Index<V, I> index, I key, boolean mustBeUnique) {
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

  /** Counts as no call, and as no access. */
  Reading<V> lookUp(Index<V, ?> index, byte[] indexKey) {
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
}
