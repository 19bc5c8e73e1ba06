package dev.keystamp.internal.engine;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.async.AsyncCalls;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.entry.Refusals;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.event.ReportedWrites;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.gateway.Gate;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.index.Indexes;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.engine.load.CacheAside;
import dev.keystamp.internal.engine.load.Fills;
import dev.keystamp.internal.engine.load.Loads;
import dev.keystamp.internal.engine.load.Lookups;
import dev.keystamp.internal.engine.load.PutsAfterMisses;
import dev.keystamp.internal.engine.load.ServerTimes;
import dev.keystamp.internal.engine.load.Verifier;
import dev.keystamp.internal.engine.near.Acknowledgements;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.near.NearCache;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.outage.Roster;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.scan.EntryIterator;
import dev.keystamp.internal.engine.scan.Patience;
import dev.keystamp.internal.engine.scan.Removals;
import dev.keystamp.internal.engine.scan.Sweeper;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.tx.EngineAccess;
import dev.keystamp.internal.engine.tx.Holds;
import dev.keystamp.internal.engine.tx.LastChanges;
import dev.keystamp.internal.engine.write.Commits;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.history.CacheHistory;
import dev.keystamp.internal.store.history.HistoryPolicy;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.spi.CacheAccess;
import java.security.SecureRandom;
import java.util.Iterator;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts one cache's parts together, and takes them apart in the right order. */
public final class CacheEngine<K, V> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CacheEngine.class);
  private static final SecureRandom IDS = new SecureRandom();

  private final CacheDefinition<K, V> definition;
  private final Store store;
  private final Gate gate;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final Statistics statistics;
  private final @Nullable NearCache<V> near;
  private final Patience patience;
  private final Leases leases;
  private final WakeUps wakeUps;
  private final Sweeper sweeper;
  private final Listeners<K, V> listeners;
  private final Reads<K, V> reads;
  private final Writes<K, V> writes;
  private final CacheAside<K, V> cacheAside;
  private final Indexes<K, V> indexes;
  private final Removals<K, V> removals;
  private final AsyncCalls<K, V> async;
  private final Refusals refusals;
  private final Lookups<K, V> lookups;
  private final LastChanges<K, V> lastChanges;
  private final @Nullable PutsAfterMisses<K, V> putsAfterMisses;
  private final Holds<K, V> holds;
  private final Executor calls;
  private final OpenCaches siblings;

  /** Calls Redis only when it is first used. */
  public CacheEngine(ManagerRuntime host, CacheDefinition<K, V> definition) {
    this(host, definition, OptionalInt.empty());
  }

  /**
   * For a tool that stores no values. It has read from Redis whether the cache is on one clock, and
   * any other is spread, whatever the settings, unless it is the follower's.
   *
   * @param storedSchema the hash in the records that it is to see as entries, whatever the settings
   */
  public CacheEngine(
      ManagerRuntime host, CacheDefinition<K, V> definition, OptionalInt storedSchema) {
    CacheSettings settings = definition.settings();
    Scheduler scheduler = host.scheduler();
    long id = IDS.nextLong() | 1;
    this.definition = definition;
    statistics = new Statistics();
    expiry = new Expiry(definition.policy(), settings);

    boolean tool = storedSchema.isPresent();
    gate = tool ? Gate.OPEN : host.follows().gateOf(definition, host.codecs(settings).keys());
    store = openStore(host, definition, id, storedSchema, this::sweep);
    codec = new EntryCodec<>(definition, store, host.codecs(settings), expiry.grace(), statistics);

    near =
        settings.nearMaxEntries() == 0
            ? null
            : new NearCache<>(
                settings,
                store,
                id,
                expiry.sliding(),
                gate::serves,
                host.nearLeases(),
                host.departures(),
                scheduler);
    InvalidationClock copies = near == null ? new InvalidationClock() : near.copies();
    Acknowledgements acknowledgements =
        new Acknowledgements(
            definition.name(), store, host.nearLeases(), statistics, scheduler.clock());
    Roster roster = tool ? null : host.roster();
    gateway =
        new Gateway(store, gate, copies, acknowledgements, roster, host.ledgerBudget(), scheduler);
    outages = new OutagePolicy(settings.onOutage());

    leases = new Leases(store, settings.lease(), scheduler);
    wakeUps = new WakeUps(store, scheduler);
    patience = new Patience(settings.leaseWait(), scheduler.clock());
    sweeper = new Sweeper(store, host.sweeps(), patience);
    listeners =
        new Listeners<>(definition, store, codec, statistics, host.departures(), scheduler, id);
    Commits<K, V> commits =
        new Commits<>(definition, gateway, outages, codec, expiry, statistics, leases, listeners);
    FillsInFlight inFlight = new FillsInFlight(store);
    ReportedWrites reported = new ReportedWrites(gateway, listeners);
    refusals = new Refusals(definition.name());
    Fills<K, V> fills =
        new Fills<>(
            definition,
            reported,
            inFlight,
            copies,
            codec,
            refusals,
            expiry,
            statistics,
            leases,
            scheduler);
    Loads<K, V> loads =
        new Loads<>(settings, gateway, outages, codec, statistics, leases, wakeUps, fills);
    Verifier<K, V> verifier =
        new Verifier<>(definition, gateway, reported, codec, statistics, scheduler);
    reads = new Reads<>(gateway, inFlight, outages, codec, expiry, statistics, near);
    writes =
        new Writes<>(
            definition, gateway, inFlight, codec, expiry, statistics, leases, wakeUps, commits);
    cacheAside = new CacheAside<>(definition, codec, statistics, scheduler, loads, verifier);

    lastChanges = new LastChanges<>(store, gateway, outages, reads, fills);
    putsAfterMisses =
        settings.fillsAfterMiss()
                && definition.readThrough() == null
                && definition.writeThrough() == null
            ? new PutsAfterMisses<>(gateway, codec, statistics, loads, scheduler.clock())
            : null;
    indexes =
        new Indexes<>(
            definition,
            store,
            gateway,
            outages,
            codec,
            expiry,
            statistics,
            reads,
            writes,
            fills,
            inFlight,
            leases,
            wakeUps,
            sweeper);
    removals =
        new Removals<>(
            definition,
            store,
            gateway,
            outages,
            codec,
            statistics,
            scheduler,
            writes,
            listeners,
            sweeper);
    holds =
        new Holds<>(
            definition,
            store,
            reported,
            new ServerTimes(gateway),
            expiry,
            statistics,
            writes,
            removals,
            sweeper,
            scheduler);
    calls = scheduler.executor(Lane.CALLS);
    async =
        new AsyncCalls<>(
            definition,
            store,
            codec,
            scheduler,
            reads,
            writes,
            cacheAside,
            listeners,
            host.asyncThreads());
    lookups =
        new Lookups<>(
            codec,
            refusals,
            reads,
            keys -> async.read(keys, readings -> readings),
            loads,
            cacheAside,
            verifier,
            scheduler);
    siblings = host.engines();
    if (!tool) {
      siblings.add(this);
    }
  }

  private static Store openStore(
      ManagerRuntime host,
      CacheDefinition<?, ?> definition,
      long id,
      OptionalInt storedSchema,
      Runnable sweep) {
    ClientIdentity caller =
        new ClientIdentity(
            id,
            storedSchema.orElse(EntryCodec.hashOf(definition.settings().schema())),
            definition.indexes().stream().map(EntryCodec::nameOf).toList(),
            host.settings().connection().timeout(),
            host.settings().connection().database());
    HistoryPolicy policy =
        definition.settings().keepsAfterFailover() ? HistoryPolicy.KEEP : HistoryPolicy.CLEAR;
    return new Store(
        host.transport(),
        host.serverCheck(),
        host.settings().prefix(),
        definition.name(),
        caller,
        new CacheHistory(
            host.histories(), storedSchema.isPresent() ? HistoryPolicy.IGNORE : policy, sweep),
        definition.purpose() == Purpose.TRANSACTIONS_ON_ONE_CLOCK
            ? Store.Spreading.NEVER
            : host.settings().shardedProxy()
                    || (storedSchema.isPresent() && definition.purpose() == Purpose.GENERAL)
                ? Store.Spreading.ALWAYS
                : Store.Spreading.ON_A_CLUSTER);
  }

  private void sweep() {
    sweeper.request();
  }

  void renewHolds() {
    holds.renewAll();
  }

  public String name() {
    return definition.name();
  }

  public Reads<K, V> reads() {
    return reads;
  }

  public Writes<K, V> writes() {
    return writes;
  }

  public CacheAside<K, V> cacheAside() {
    return cacheAside;
  }

  public Indexes<K, V> indexes() {
    return indexes;
  }

  public Removals<K, V> removals() {
    return removals;
  }

  public Listeners<K, V> listeners() {
    return listeners;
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
    return statistics;
  }

  /** The cache for integrations, whose {@code close} runs this. */
  public CacheAccess<K, V> access(Runnable onClose) {
    return new EngineAccess<>(
        definition,
        codec,
        refusals,
        lookups,
        writes,
        indexes,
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
    return store;
  }

  public Iterator<Cache.Entry<K, V>> iterator() {
    return new EntryIterator<>(store, gateway, outages, codec, statistics, reads, writes, patience);
  }

  /** How many invalidations wait for Redis to come back. */
  public int pendingInvalidations() {
    return gateway.pendingCount();
  }

  /** How many entries the near cache holds. */
  public long nearSize() {
    return near == null ? 0 : near.size();
  }

  /** Whether the near cache may serve copies now. */
  public boolean nearLeaseHeld() {
    return near != null && near.leased();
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
    listeners.close();
    if (near != null) {
      near.close();
    }
  }

  private void disconnect() {
    siblings.remove(this);
    gate.close();
    sweeper.close();
    holds.close();
    leases.close();
    wakeUps.close();
    int lost = gateway.close();
    if (lost > 0) {
      LOG.warn(
          "Cache '{}' closed with {} invalidations that never reached Redis. Running JVMs will drop their loaded entries; entries that were put may be stale until they expire.",
          definition.name(),
          lost);
    }
  }
}
