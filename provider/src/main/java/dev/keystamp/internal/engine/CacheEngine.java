package dev.keystamp.internal.engine;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.async.AsyncCalls;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.index.GroupRemovals;
import dev.keystamp.internal.engine.index.IndexLoads;
import dev.keystamp.internal.engine.index.IndexLookups;
import dev.keystamp.internal.engine.load.CacheAside;
import dev.keystamp.internal.engine.load.Fills;
import dev.keystamp.internal.engine.load.Loads;
import dev.keystamp.internal.engine.load.Lookups;
import dev.keystamp.internal.engine.load.PutsAfterMisses;
import dev.keystamp.internal.engine.load.Verifier;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.scan.EntryIterator;
import dev.keystamp.internal.engine.scan.Removals;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.tx.EngineAccess;
import dev.keystamp.internal.engine.tx.Holds;
import dev.keystamp.internal.engine.tx.LastChanges;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Store;
import dev.keystamp.spi.CacheAccess;
import java.util.Iterator;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** Puts one cache's parts together, and takes them apart in the right order. */
public final class CacheEngine<K, V> implements AutoCloseable {

  private final CacheDefinition<K, V> definition;
  private final Foundation<K, V> base;

  private final CacheAside<K, V> cacheAside;
  private final IndexLookups<K, V> indexLookups;
  private final IndexLoads<K, V> indexLoads;
  private final GroupRemovals<K, V> groups;
  private final Removals<K, V> removals;
  private final AsyncCalls<K, V> async;
  private final Lookups<K, V> lookups;
  private final LastChanges<K, V> lastChanges;
  private final @Nullable PutsAfterMisses<K, V> putsAfterMisses;
  private final Holds<K, V> holds;
  private final Executor calls;
  private final OpenCaches siblings;

  /** Calls Redis only when it is first used. */
  public CacheEngine(ManagerRuntime runtime, CacheDefinition<K, V> definition) {
    this(runtime, definition, OptionalInt.empty());
  }

  /**
   * For a tool that stores no values. It has read from Redis whether the cache is on one clock, and
   * any other is spread, whatever the settings, unless it is the follower's.
   *
   * @param storedSchema the hash in the records that it is to see as entries, whatever the settings
   */
  public CacheEngine(
      ManagerRuntime runtime, CacheDefinition<K, V> definition, OptionalInt storedSchema) {
    CacheSettings settings = definition.settings();
    Scheduler scheduler = runtime.scheduler();
    this.definition = definition;
    base = new Foundation<>(runtime, definition, storedSchema);
    Gateway gateway = base.gateway;
    EntryCodec<K, V> codec = base.codec;
    Statistics statistics = base.statistics;

    Fills<K, V> fills = newFills(scheduler);
    Loads<K, V> loads =
        new Loads<>(
            settings,
            gateway,
            base.outages,
            codec,
            statistics,
            base.leases,
            base.wakeUps,
            base.times,
            fills);
    Verifier<K, V> verifier =
        new Verifier<>(definition, gateway, base.reported, codec, statistics, scheduler);

    cacheAside = new CacheAside<>(definition, codec, statistics, scheduler, loads, verifier);

    lastChanges =
        new LastChanges<>(base.store, gateway, base.outages, base.times, base.reads, fills);
    putsAfterMisses =
        settings.fillsAfterMiss()
                && definition.readThrough() == null
                && definition.writeThrough() == null
            ? new PutsAfterMisses<>(gateway, codec, statistics, loads, scheduler.clock())
            : null;
    indexLookups =
        new IndexLookups<>(
            definition,
            base.store,
            base.gateway,
            base.outages,
            base.codec,
            base.expiry,
            base.statistics,
            base.reads,
            base.inFlight);
    groups =
        new GroupRemovals<>(
            base.store,
            base.gateway,
            base.outages,
            base.codec,
            base.writes,
            base.inFlight,
            base.sweeper);
    indexLoads = newIndexLoads(fills);
    removals =
        new Removals<>(
            definition,
            base.store,
            gateway,
            base.outages,
            codec,
            statistics,
            scheduler,
            base.writes,
            base.reported,
            base.sweeper);
    holds = newHolds(scheduler);
    calls = scheduler.executor(Lane.CALLS);
    async =
        new AsyncCalls<>(
            definition,
            base.store,
            codec,
            scheduler,
            base.reads,
            base.writes,
            cacheAside,
            base.listeners,
            runtime.asyncThreads());
    lookups =
        new Lookups<>(
            codec,
            base.refusals,
            base.reads,
            keys -> async.read(keys, readings -> readings),
            loads,
            cacheAside,
            verifier,
            scheduler);
    siblings = runtime.engines();
    if (storedSchema.isEmpty()) {
      siblings.add(this);
    }
  }

  private Fills<K, V> newFills(Scheduler scheduler) {
    return new Fills<>(
        definition,
        base.reported,
        base.inFlight,
        base.nearCopies,
        base.codec,
        base.refusals,
        base.expiry,
        base.statistics,
        base.leases,
        scheduler);
  }

  private IndexLoads<K, V> newIndexLoads(Fills<K, V> fills) {
    return new IndexLoads<>(
        definition,
        base.store,
        base.gateway,
        base.codec,
        base.statistics,
        fills,
        base.inFlight,
        base.leases,
        base.wakeUps,
        indexLookups);
  }

  private Holds<K, V> newHolds(Scheduler scheduler) {
    return new Holds<>(
        definition,
        base.store,
        base.reported,
        base.times,
        base.expiry,
        base.statistics,
        base.writes,
        removals,
        base.sweeper,
        scheduler);
  }

  void renewHolds() {
    holds.renewAll();
  }

  public String name() {
    return definition.name();
  }

  public Reads<K, V> reads() {
    return base.reads;
  }

  public Writes<K, V> writes() {
    return base.writes;
  }

  public CacheAside<K, V> cacheAside() {
    return cacheAside;
  }

  public IndexLookups<K, V> indexLookups() {
    return indexLookups;
  }

  public IndexLoads<K, V> indexLoads() {
    return indexLoads;
  }

  public GroupRemovals<K, V> groups() {
    return groups;
  }

  public Removals<K, V> removals() {
    return removals;
  }

  public Listeners<K, V> listeners() {
    return base.listeners;
  }

  public AsyncCalls<K, V> async() {
    return async;
  }

  /** Whether this is a framework's cache, or a JCache whose settings turn its statistics on. */
  public boolean countsCalls() {
    return (definition.purpose() != Purpose.GENERAL && definition.purpose() != Purpose.FOLLOWER)
        || definition.settings().statistics();
  }

  public Statistics statistics() {
    return base.statistics;
  }

  /** The cache for integrations, whose {@code close} runs this. */
  public CacheAccess<K, V> access(Runnable onClose) {
    return new EngineAccess<>(
        definition,
        base.codec,
        base.refusals,
        lookups,
        base.writes,
        groups,
        removals,
        holds,
        lastChanges,
        calls,
        onClose);
  }

  /** Null unless a put after a miss is a fill. */
  public @Nullable PutsAfterMisses<K, V> putsAfterMisses() {
    return putsAfterMisses;
  }

  /** The cache's data as it is in Redis, for tools that inspect it. */
  public Store store() {
    return base.store;
  }

  public Iterator<Cache.Entry<K, V>> iterator() {
    base.inFlight.await(base.inFlight.allSettled());
    return new EntryIterator<>(
        base.store,
        base.gateway,
        base.outages,
        base.codec,
        base.statistics,
        base.reads,
        base.writes,
        base.patience);
  }

  /** How many invalidations wait for Redis to come back. */
  public int pendingInvalidations() {
    return base.gateway.pendingCount();
  }

  /** How many entries the near cache holds. */
  public long nearSize() {
    return base.near == null ? 0 : base.near.size();
  }

  /** Whether the near cache may serve copies now. */
  public boolean nearLeaseHeld() {
    return base.near != null && base.near.leased();
  }

  /** Closes the engine and deletes the cache's data. */
  public void destroy() {
    stopServing();
    try {
      removals.destroy();
    } finally {
      disconnect();
    }
  }

  /** Keeps the cache's data. */
  @Override
  public void close() {
    stopServing();
    disconnect();
  }

  private void stopServing() {
    cacheAside.close();
    removals.close();
    base.stopServing();
  }

  private void disconnect() {
    siblings.remove(this);
    holds.close();
    base.disconnect();
  }
}
