package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import jakarta.persistence.CacheStoreMode;
import java.util.List;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Passes Hibernate's calls for one role on to the session's transaction. All access types are
 * alike, except that read-write access also stores what a commit wrote, and hides from a
 * transaction what is newer than its start.
 */
abstract class Access implements CachedDomainDataAccess {
  private static final SoftLock NOTED = new SoftLock() {};

  private final DomainRegion region;
  private final String role;
  private final AccessType type;
  private final CacheAccess<Object, Object> cache;

  Access(DomainRegion region, DomainDataCachingConfig config, CacheAccess<Object, Object> cache) {
    this.region = region;
    this.role = config.getNavigableRole().getFullPath();
    // Redis takes no part in the transaction, so this is the nearest there is.
    this.type =
        config.getAccessType() == AccessType.TRANSACTIONAL
            ? AccessType.READ_WRITE
            : config.getAccessType();
    this.cache = cache;
  }

  /** The name of the root entity, or of the collection. */
  final String role() {
    return role;
  }

  final CacheAccess<Object, Object> cache() {
    return cache;
  }

  final FactoryCaches caches() {
    return region.caches;
  }

  /** Tells the session's {@link ReadAhead} what Hibernate will ask for to assemble an entry. */
  void expectReferences(SharedSessionContractImplementor session, Object entry) {}

  static ReadAhead ahead(SharedSessionContractImplementor session) {
    return TransactionState.of(session).reads().ahead();
  }

  @Override
  public final DomainDataRegion getRegion() {
    return region;
  }

  @Override
  public final AccessType getAccessType() {
    return type;
  }

  @Override
  public @Nullable Object get(SharedSessionContractImplementor session, Object key) {
    return ahead(session).get(session, this, Keys.of(key));
  }

  @Override
  public final boolean contains(Object key) {
    return Failures.get(() -> cache.contains(Keys.of(key)));
  }

  /** The fill is not awaited, so Hibernate counts it whether or not Redis takes it. */
  @Override
  public boolean putFromLoad(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version) {
    SessionReads reads = TransactionState.of(session).reads();
    if (session.getCacheMode().getJpaStoreMode() == CacheStoreMode.REFRESH) {
      reads.replace(this, Keys.of(key), value);
    } else {
      reads.loaded(this, Keys.of(key), value, version);
    }
    return true;
  }

  /** Every put is minimal: the script that stores it leaves a live entry alone. */
  @Override
  public final boolean putFromLoad(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version,
      boolean minimal) {
    return putFromLoad(session, key, value, version);
  }

  @Override
  public final SoftLock lockItem(
      SharedSessionContractImplementor session, Object key, @Nullable Object version) {
    remove(session, key);
    return NOTED;
  }

  /** Drops what an earlier update or insert of the same row has just handed over. */
  @Override
  public final void unlockItem(
      SharedSessionContractImplementor session, Object key, @Nullable SoftLock lock) {
    Changes changes = TransactionState.of(session).changes();
    if (changes != null) {
      changes.evict(cache, Keys.of(key));
    }
  }

  @Override
  public final void remove(SharedSessionContractImplementor session, Object key) {
    TransactionState.of(session).change(changes -> changes.evict(cache, Keys.of(key)));
  }

  @Override
  public final void removeAll(SharedSessionContractImplementor session) {
    TransactionState.of(session).change(changes -> changes.clear(cache));
    caches().regionLocks().passTo(session);
  }

  @Override
  public final SoftLock lockRegion() {
    return caches().regionLocks().lock(cache);
  }

  @Override
  public final void unlockRegion(@Nullable SoftLock lock) {
    if (!caches().regionLocks().wasPassedOn(lock)) {
      evictAll();
    }
  }

  @Override
  public void evict(Object key) {
    caches().atOnce(transaction -> cache.in(transaction).evict(List.of(Keys.of(key))));
  }

  @Override
  public final void evictAll() {
    caches().clear(List.of(cache));
  }

  /** An insert stores nothing before its commit. */
  final boolean inserting(SharedSessionContractImplementor session) {
    TransactionState.of(session).change(none -> {});
    return false;
  }

  /** Another transaction may have changed the new row by now, so this is a fill like any other. */
  final boolean inserted(SharedSessionContractImplementor session, Object key, Object value) {
    TransactionState state = TransactionState.of(session);
    if (type == AccessType.NONSTRICT_READ_WRITE || !mayStoreCommitted(state)) {
      return false;
    }
    state.reads().fill(this, Keys.of(key), value, true);
    return true;
  }

  /** An update stores nothing before its commit. */
  final boolean updating() {
    if (type == AccessType.READ_ONLY) {
      throw new UnsupportedOperationException(
          "Region '" + region.getName() + "' is read-only, so its rows cannot be updated");
    }
    return false;
  }

  final boolean updated(SharedSessionContractImplementor session, Object key, Object value) {
    TransactionState state = TransactionState.of(session);
    if (type != AccessType.READ_WRITE || !mayStoreCommitted(state)) {
      unlockItem(session, key, NOTED);
      return false;
    }
    state.view(cache).put(Keys.of(key), caches().wrap(value));
    return true;
  }

  private boolean mayStoreCommitted(TransactionState state) {
    Changes changes = state.changes();
    return changes != null && !changes.hasCleared(cache);
  }
}
