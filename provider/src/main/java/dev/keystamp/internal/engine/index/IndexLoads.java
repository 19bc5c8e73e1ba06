package dev.keystamp.internal.engine.index;

import dev.keystamp.Index;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.engine.load.Fills;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.IndexOps.BeginLoadBy;
import dev.keystamp.internal.store.op.IndexOps.NoteMissing;
import dev.keystamp.internal.store.op.LoadOps.BeginLoad;
import dev.keystamp.internal.store.op.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loads the row of a unique secondary key that has no entry. */
public final class IndexLoads<K, V> {
  private final CacheDefinition<K, V> definition;
  private final Store store;
  private final Gateway gateway;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Fills<K, V> fills;
  private final FillsInFlight inFlight;
  private final Leases leases;
  private final WakeUps wakeUps;
  private final IndexLookups<K, V> lookups;

  public IndexLoads(
      CacheDefinition<K, V> definition,
      Store store,
      Gateway gateway,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Fills<K, V> fills,
      FillsInFlight inFlight,
      Leases leases,
      WakeUps wakeUps,
      IndexLookups<K, V> lookups) {
    this.definition = definition;
    this.store = store;
    this.gateway = gateway;
    this.codec = codec;
    this.statistics = statistics;
    this.fills = fills;
    this.inFlight = inFlight;
    this.leases = leases;
    this.wakeUps = wakeUps;
    this.lookups = lookups;
  }

  /** Like {@link IndexLookups#get}, with one load among all JVMs on a miss. */
  public <I> @Nullable V getOrLoad(
      Index<V, I> index,
      I key,
      Supplier<@Nullable V> loader,
      Function<? super V, ? extends K> keyOf) {
    byte[] indexKey = lookups.declaredKey(index, key, true);
    Reading<V> reading = lookups.read(index, indexKey);
    if (reading.result() == Result.HIT) {
      return reading.value();
    }
    Beginning beginning = begin(indexKey);
    RedisKey turn = store.loadKeyOf(indexKey);
    Leases.HeldLease lease = null;
    long awaited = 0;
    try (WakeUps.LeaseWait wait = wakeUps.begin(definition.settings().loadWait())) {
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
        reading = lookups.lookUp(index, indexKey);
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
