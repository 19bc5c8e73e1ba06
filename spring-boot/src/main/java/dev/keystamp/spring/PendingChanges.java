package dev.keystamp.spring;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.engine.load.CacheAside.Ticket;
import dev.keystamp.internal.store.layout.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What one transaction will do to one cache when it commits. Until then the transaction sees its
 * own changes, and nobody else does. Only the transaction's thread uses it.
 */
final class PendingChanges implements TransactionSynchronization {
  private static final Logger LOG = LoggerFactory.getLogger(KeystampSpringCacheManager.class);

  /** Past this, a transaction's loads are not cached, so a batch job's memory stays bounded. */
  private static final int MAX_FILLS = 10_000;

  private record Put(Object key, @Nullable Object value, Supplier<@Nullable ValueWrapper> copies) {}

  private record Fill(Ticket<Object, Object> ticket, Supplier<@Nullable ValueWrapper> copies) {}

  private final Entries entries;
  private final Map<Bytes, Put> puts = new HashMap<>();
  private final Map<Bytes, Object> evictions = new HashMap<>();
  private final Map<Bytes, Fill> fills = new HashMap<>();

  /** Keys that were stored before the commit, perhaps with rows that only this transaction sees. */
  private final List<Object> storedEarly = new ArrayList<>();

  private boolean cleared;
  private boolean committed;

  private PendingChanges(Entries entries) {
    this.entries = entries;
  }

  /** What the thread's transaction has pending in this cache, if anything. */
  static @Nullable PendingChanges find(Entries entries) {
    return TransactionSynchronizationManager.getResource(entries) instanceof PendingChanges pending
            && !pending.committed
        ? pending
        : null;
  }

  /** Where changes wait, or null if the thread has no transaction that is yet to commit. */
  static @Nullable PendingChanges join(Entries entries) {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return null;
    }
    if (!TransactionSynchronizationManager.hasResource(entries)) {
      PendingChanges pending = new PendingChanges(entries);
      TransactionSynchronizationManager.registerSynchronization(pending);
      pending.resume();
    }
    return find(entries);
  }

  /** Like {@link #join}, but null in a read-only transaction, whose rows are all committed. */
  static @Nullable PendingChanges joinIfWriting(Entries entries) {
    return TransactionSynchronizationManager.isCurrentTransactionReadOnly()
        ? find(entries)
        : join(entries);
  }

  /** For a value that cannot wait for the commit, because other callers wait for it. */
  static void evictOnRollback(Entries entries, Object key) {
    PendingChanges pending = joinIfWriting(entries);
    if (pending != null) {
      pending.storedEarly.add(key);
    }
  }

  /** Whether the entry in Redis is one that this transaction has replaced. */
  boolean replaces(Object key) {
    if (cleared || (puts.isEmpty() && evictions.isEmpty())) {
      return cleared;
    }
    Bytes id = entries.identify(key);
    return puts.containsKey(id) || evictions.containsKey(id);
  }

  /** What this transaction has put under a key. */
  @Nullable ValueWrapper written(Object key) {
    Put put = puts.get(entries.identify(key));
    return put == null ? null : put.copies().get();
  }

  /** What this transaction has loaded under the same token, so with no write since. */
  @Nullable ValueWrapper loaded(Ticket<Object, Object> ticket) {
    Fill fill = fills.get(entries.identify(ticket.key()));
    return fill != null && fill.ticket().token() == ticket.token() ? fill.copies().get() : null;
  }

  /** The value is stored as it is at the commit, when an entity has its id and version. */
  void put(Object key, @Nullable Object value) {
    evict(key); // This stays if the value cannot be encoded.
    Bytes id = entries.identify(key);
    puts.put(id, new Put(key, value, entries.snapshot(value)));
    evictions.remove(id);
  }

  void evict(Object key) {
    Bytes id = entries.identify(key);
    puts.remove(id);
    fills.remove(id);
    evictions.put(id, key);
  }

  /** The value is stored as it is now, whatever its caller does to it next. */
  void fill(Ticket<Object, Object> ticket, @Nullable Object value) {
    if (ticket.token() != 0 && fills.size() < MAX_FILLS) {
      fills.put(entries.identify(ticket.key()), new Fill(ticket, entries.snapshot(value)));
    }
  }

  void clear() {
    cleared = true;
    puts.clear();
    evictions.clear();
    fills.clear();
  }

  /** First, so that what other callbacks announce is already true of the cache. */
  @Override
  public int getOrder() {
    return Ordered.HIGHEST_PRECEDENCE;
  }

  @Override
  public void suspend() {
    TransactionSynchronizationManager.unbindResourceIfPossible(entries);
  }

  @Override
  public void resume() {
    TransactionSynchronizationManager.bindResource(entries, this);
  }

  @Override
  public void savepointRollback(Object savepoint) {
    distrustValues();
  }

  /** Any value may be one that the database does not have, and an eviction is always right. */
  private void distrustValues() {
    fills.clear();
    List.copyOf(puts.values()).forEach(put -> evict(put.key()));
    storedEarly.forEach(this::evict);
    storedEarly.clear();
  }

  @Override
  public void afterCommit() {
    committed = true;
    if (cleared) {
      attempt(entries.cache()::clear);
    }
    if (!evictions.isEmpty()) {
      attempt(() -> entries.cache().invalidateAll(evictions.values()));
    }
    puts.values().forEach(put -> attempt(() -> entries.put(put.key(), put.value())));
    for (Fill fill : fills.values()) {
      ValueWrapper copy = fill.copies().get();
      if (copy != null) {
        attempt(() -> entries.fill(fill.ticket(), copy.get()));
      }
    }
  }

  /** Also reached without {@link #afterCommit}, if this was registered while those calls ran. */
  @Override
  public void afterCompletion(int status) {
    suspend();
    if (status == STATUS_ROLLED_BACK) {
      if (!storedEarly.isEmpty()) {
        attempt(() -> entries.cache().invalidateAll(storedEarly));
      }
    } else if (!committed) {
      if (status == STATUS_UNKNOWN) {
        distrustValues();
      }
      afterCommit();
    }
  }

  /** The transaction is over, and a failed write is remembered as an invalidation. */
  private void attempt(Runnable change) {
    try {
      change.run();
    } catch (RuntimeException e) {
      // An outage has been logged once already.
      boolean outage = e instanceof RedisUnavailableException;
      LOG.atLevel(outage ? Level.DEBUG : Level.WARN)
          .setCause(e)
          .log("Could not change cache '{}' after a transaction", entries.cache().getName());
    }
  }
}
