package dev.keystamp.hibernate.internal;

import jakarta.transaction.Synchronization;
import org.hibernate.CacheMode;
import org.hibernate.StatelessSession;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The protocol of all access types. A writer holds the key from before its SQL until it completes,
 * and a load is stored only if its key is unchanged since its transaction began. Read-write access
 * also stores what a commit wrote, and hides from a transaction what is newer than its start.
 */
abstract class Access implements CachedDomainDataAccess {
  private record Hold(long token) implements SoftLock {}

  private final DomainDataRegion region;
  private final AccessType type;
  private final Entries entries;

  Access(DomainDataRegion region, AccessType type, Entries entries) {
    this.region = region;
    // Redis takes no part in the transaction, so this is the nearest there is.
    this.type = type == AccessType.TRANSACTIONAL ? AccessType.READ_WRITE : type;
    this.entries = entries;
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
  public final @Nullable Object get(SharedSessionContractImplementor session, Object key) {
    return type == AccessType.READ_WRITE
        ? Work.of(session).readRepeatably(entries, Keys.of(key))
        : entries.get(Keys.of(key));
  }

  @Override
  public final boolean contains(Object key) {
    return entries.contains(Keys.of(key));
  }

  @Override
  public final boolean putFromLoad(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version) {
    boolean refresh = session.getCacheMode() == CacheMode.REFRESH;
    return Work.of(session).fill(entries, Keys.of(key), value, refresh);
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
    Work.of(session).noteWrite();
    return new Hold(entries.hold(Keys.of(key)));
  }

  @Override
  public final void unlockItem(
      SharedSessionContractImplementor session, Object key, @Nullable SoftLock lock) {
    entries.release(Keys.of(key), tokenOf(lock), null);
  }

  @Override
  public final void remove(SharedSessionContractImplementor session, Object key) {
    evict(key);
  }

  /**
   * Hibernate holds the region first, which has removed the entries. But a stateless session lets
   * go before its SQL has run, so its transaction gets a hold that lasts.
   */
  @Override
  public final void removeAll(SharedSessionContractImplementor session) {
    Work.of(session).noteWrite();
    if (session instanceof StatelessSession && session.isTransactionInProgress()) {
      long token = entries.holdAll();
      session
          .getTransactionCoordinator()
          .getLocalSynchronizations()
          .registerSynchronization(
              new Synchronization() {
                @Override
                public void beforeCompletion() {}

                @Override
                public void afterCompletion(int status) {
                  entries.releaseAll(token);
                }
              });
    }
  }

  @Override
  public final SoftLock lockRegion() {
    return new Hold(entries.holdAll());
  }

  @Override
  public final void unlockRegion(@Nullable SoftLock lock) {
    entries.releaseAll(tokenOf(lock));
  }

  @Override
  public final void evict(Object key) {
    entries.remove(Keys.of(key));
  }

  @Override
  public final void evictAll() {
    entries.clear();
  }

  /** An insert stores nothing before its commit. */
  final boolean inserting(SharedSessionContractImplementor session) {
    Work.of(session).noteWrite();
    return false;
  }

  /** Another transaction may have changed the new row by now, so this is a fill like any other. */
  final boolean inserted(SharedSessionContractImplementor session, Object key, Object value) {
    return type != AccessType.NONSTRICT_READ_WRITE
        && Work.of(session).fillCommitted(entries, Keys.of(key), value, true);
  }

  /** An update stores nothing before its commit. */
  final boolean updating() {
    if (type == AccessType.READ_ONLY) {
      throw new UnsupportedOperationException(
          "Region '" + region.getName() + "' is read-only, so its rows cannot be updated");
    }
    return false;
  }

  final boolean updated(Object key, Object value, @Nullable SoftLock lock) {
    return entries.release(
        Keys.of(key), tokenOf(lock), type == AccessType.READ_WRITE ? value : null);
  }

  private static long tokenOf(@Nullable SoftLock lock) {
    return lock instanceof Hold hold ? hold.token : Entries.NO_HOLD;
  }
}
