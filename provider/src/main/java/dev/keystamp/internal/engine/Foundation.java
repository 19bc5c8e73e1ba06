package dev.keystamp.internal.engine;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.CacheSettings;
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
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.engine.load.ServerTimes;
import dev.keystamp.internal.engine.near.Acknowledgements;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.near.NearCache;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.outage.Roster;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.scan.FailoverPatience;
import dev.keystamp.internal.engine.scan.Sweeper;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Commits;
import dev.keystamp.internal.engine.write.LockedWrites;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.history.CacheHistory;
import dev.keystamp.internal.store.history.HistoryPolicy;
import dev.keystamp.internal.store.layout.ClientIdentity;
import java.security.SecureRandom;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What all operations of one cache stand on: its way to Redis, its codec, its counts, and its plain
 * reads and writes.
 */
final class Foundation<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(Foundation.class);
  private static final SecureRandom IDS = new SecureRandom();

  final Statistics statistics;
  final Expiry expiry;
  final Store store;
  final EntryCodec<K, V> codec;
  final Refusals refusals;
  final @Nullable NearCache<V> near;
  final InvalidationClock nearCopies;
  final Gateway gateway;
  final ServerTimes times;
  final FillsInFlight inFlight;
  final OutagePolicy outages;
  final Leases leases;
  final WakeUps wakeUps;
  final FailoverPatience patience;
  final Sweeper sweeper;
  final Listeners<K, V> listeners;
  final ReportedWrites reported;
  final Reads<K, V> reads;
  final Writes<K, V> writes;

  private final String name;
  private final Gate gate;

  Foundation(ManagerRuntime runtime, CacheDefinition<K, V> definition, OptionalInt storedSchema) {
    CacheSettings settings = definition.settings();
    Scheduler scheduler = runtime.scheduler();
    MonotonicClock clock = scheduler.clock();
    long id = IDS.nextLong() | 1;
    boolean tool = storedSchema.isPresent();
    name = definition.name();
    statistics = new Statistics(clock);
    expiry = new Expiry(definition.policy(), settings);
    gate = tool ? Gate.OPEN : runtime.follows().gateOf(definition, runtime.codecs(settings).keys());
    store = openStore(runtime, definition, id, storedSchema, this::sweep);
    codec =
        new EntryCodec<>(definition, store, runtime.codecs(settings), expiry.grace(), statistics);
    refusals = new Refusals(name);
    near =
        settings.nearMaxEntries() == 0
            ? null
            : new NearCache<>(
                settings,
                store,
                id,
                expiry.sliding(),
                gate::serves,
                runtime.nearLeases(),
                runtime.departures(),
                scheduler);
    nearCopies = near == null ? new InvalidationClock() : near.copies();
    Acknowledgements acknowledgements =
        new Acknowledgements(name, store, runtime.nearLeases(), statistics, clock);
    Roster roster = tool ? null : runtime.roster();
    gateway =
        new Gateway(
            store, gate, nearCopies, acknowledgements, roster, runtime.ledgerBudget(), scheduler);
    times = new ServerTimes(gateway, clock);
    inFlight = new FillsInFlight(store);
    outages = new OutagePolicy(settings.onOutage());
    leases = new Leases(store, settings.lease(), scheduler);
    wakeUps = new WakeUps(store, scheduler);
    patience = new FailoverPatience(settings.leaseWait(), clock);
    sweeper = new Sweeper(store, runtime.sweeps(), patience);
    listeners =
        new Listeners<>(definition, store, codec, statistics, runtime.departures(), scheduler, id);
    reported = new ReportedWrites(definition.name(), gateway, listeners);
    reads = new Reads<>(gateway, inFlight, outages, codec, expiry, statistics, near, clock);
    Commits<K, V> commits =
        new Commits<>(definition, gateway, outages, codec, expiry, statistics, leases, listeners);
    LockedWrites<K, V> locked =
        new LockedWrites<>(definition, gateway, codec, statistics, leases, wakeUps, commits, clock);
    writes =
        new Writes<>(definition, gateway, inFlight, codec, expiry, statistics, commits, locked);
  }

  private static Store openStore(
      ManagerRuntime runtime,
      CacheDefinition<?, ?> definition,
      long id,
      OptionalInt storedSchema,
      Runnable sweep) {
    ClientIdentity caller =
        new ClientIdentity(
            id,
            storedSchema.orElse(EntryCodec.hashOf(definition.settings().schema())),
            definition.indexes().stream().map(EntryCodec::nameOf).toList(),
            runtime.settings().connection().timeout(),
            runtime.settings().connection().database());
    HistoryPolicy policy =
        definition.settings().keepsAfterFailover() ? HistoryPolicy.KEEP : HistoryPolicy.CLEAR;
    return new Store(
        runtime.transport(),
        runtime.serverCheck(),
        runtime.settings().prefix(),
        definition.name(),
        caller,
        new CacheHistory(
            runtime.histories(), storedSchema.isPresent() ? HistoryPolicy.IGNORE : policy, sweep),
        definition.purpose() == Purpose.TRANSACTIONS_ON_ONE_CLOCK
            ? Store.Spreading.NEVER
            : runtime.settings().shardedProxy()
                    || (storedSchema.isPresent() && definition.purpose() == Purpose.GENERAL)
                ? Store.Spreading.ALWAYS
                : Store.Spreading.ON_A_CLUSTER);
  }

  private void sweep() {
    sweeper.request();
  }

  /** Ends events and near hits. Writes still work. */
  void stopServing() {
    listeners.close();
    if (near != null) {
      near.close();
    }
  }

  void disconnect() {
    gate.close();
    sweeper.close();
    leases.close();
    wakeUps.close();
    int lost = gateway.close();
    if (lost > 0) {
      LOG.warn(
          "Cache '{}' closed with {} invalidations that never reached Redis. Running JVMs will drop their loaded entries; entries that were put may be stale until they expire.",
          name,
          lost);
    }
  }
}
