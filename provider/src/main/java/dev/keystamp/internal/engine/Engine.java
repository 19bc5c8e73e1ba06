package dev.keystamp.internal.engine;

import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.Definition.Purpose;
import dev.keystamp.internal.store.Caller;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.Wire.Role;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts one cache's parts together, and takes them apart in the right order. */
public final class Engine<K, V> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);
  private static final SecureRandom IDS = new SecureRandom();

  private final Parts<K, V> parts;
  private final @Nullable NearEntries<V> nearEntries;
  private final @Nullable NearCache<V> near;
  private final Drops drops;
  private final NearHolder holder;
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
  private final Engines siblings;
  private final List<Observer> observers = new ArrayList<>();

  /** Calls Redis only when it is first used. */
  public Engine(Host host, Definition<K, V> definition) {
    this(host, definition, OptionalInt.empty());
  }

  /**
   * For a tool that stores no values.
   *
   * @param storedSchema the hash in the records that it is to see as entries, whatever the settings
   */
  public Engine(Host host, Definition<K, V> definition, OptionalInt storedSchema) {
    CacheSettings settings = definition.settings();
    Workers workers = host.workers();
    long id = IDS.nextLong() | 1;
    Statistics statistics = new Statistics();
    Expiry expiry = new Expiry(definition.policy(), settings);
    Coder<K, V> coder = new Coder<>(definition, host.codecs(settings), expiry.grace(), statistics);
    Caller caller =
        new Caller(
            id,
            storedSchema.orElse(coder.schema()),
            definition.indexes().stream().map(Coder::nameOf).toList(),
            definition.purpose() != Purpose.GENERAL,
            host.settings().connection().timeout(),
            host.settings().connection().database());
    Store store =
        new Store(
            host.transport(),
            host.settings().prefix(),
            definition.name(),
            caller,
            definition.purpose() == Purpose.TRANSACTIONS_ON_ONE_CLOCK);

    nearEntries =
        settings.nearMaxEntries() == 0
            ? null
            : new NearEntries<>(settings.nearMaxEntries(), settings.nearMaxBytes());
    drops = nearEntries == null ? new Drops() : nearEntries;
    int role = nearEntries != null && settings.nearEventual() ? Role.NEAR_EVENTUAL : Role.NEAR;
    Duration stay = nearEntries == null ? NearHolder.SHORTEST_STAY : NearCache.STAY;
    holder = new NearHolder(store, drops, id, role, stay, workers);
    near =
        nearEntries == null
            ? null
            : new NearCache<>(nearEntries, store, holder, expiry.sliding(), workers);
    Gateway gateway = new Gateway(store, settings.onOutage(), drops, workers);
    parts = new Parts<>(definition, store, gateway, coder, expiry, statistics, workers);

    leases = new Leases(store, settings.lease(), workers);
    wakeUps = new WakeUps(store);
    sweeper = new Sweeper(store, workers);
    listeners = new Listeners<>(parts, id);
    Commits<K, V> commits = new Commits<>(parts, leases, listeners);
    Loads<K, V> loads = new Loads<>(parts, leases, wakeUps, commits);
    reads = new Reads<>(parts, near);
    writes = new Writes<>(parts, leases, wakeUps, commits);
    cacheAside = new CacheAside<>(parts, reads, loads, commits);
    indexes = new Indexes<>(parts, reads, writes, loads, commits, leases, wakeUps, sweeper);
    removals = new Removals<>(parts, writes, listeners, sweeper);
    async = new AsyncCalls<>(parts, reads, cacheAside, listeners, host.asyncThreads());
    siblings = host.engines();
    siblings.add(this);
  }

  public String name() {
    return parts.name();
  }

  /** Lets one more observer hear of this cache. */
  public synchronized void observe(Observer by) {
    observers.add(by);
    combineObservers();
  }

  /** Undoes {@link #observe}. */
  public synchronized void stopObserving(Observer by) {
    observers.remove(by);
    combineObservers();
  }

  private void combineObservers() {
    Optional<Observer> all = observers.stream().reduce(BothObservers::new);
    parts.statistics().observe(all.orElse(Observer.NONE));
    parts.store().roundTrips().timeWith(all.orElse(null));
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

  /** Whether this is a JCache whose settings turn its statistics on. */
  public boolean countsCalls() {
    return parts.definition().purpose() == Purpose.GENERAL && parts.settings().statistics();
  }

  public Statistics statistics() {
    return parts.statistics();
  }

  /** Only for a cache that was defined for this purpose. */
  public Transactions<K, V> transactions() {
    return new Transactions<>(parts, sweeper);
  }

  /** The cache's data as it is in Redis, for tools that inspect it. */
  public Store store() {
    return parts.store();
  }

  public Iterator<Cache.Entry<K, V>> iterator() {
    return new EntryIterator<>(parts, reads, writes, new ReadAhead(parts.gateway(), holder, drops));
  }

  /** How many invalidations wait for Redis to come back. */
  public int pendingInvalidations() {
    return parts.gateway().debtCount();
  }

  /** How many entries the near cache holds. */
  public long nearSize() {
    return nearEntries == null ? 0 : nearEntries.size();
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
    holder.close();
    if (near != null) {
      near.close();
    }
  }

  private void disconnect() {
    siblings.remove(this);
    sweeper.close();
    leases.close();
    wakeUps.close();
    parts.gateway().close();
    if (pendingInvalidations() > 0) {
      LOG.warn(
          "Cache '{}' closed with {} invalidations that never reached Redis. Their entries may be stale until they expire.",
          parts.name(),
          pendingInvalidations());
    }
  }
}
