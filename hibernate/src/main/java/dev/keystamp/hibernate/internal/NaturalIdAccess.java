package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.Transaction;
import dev.keystamp.spi.Transaction.Outcome;
import java.util.List;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.internal.DefaultCacheKeysFactory;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The ids of one hierarchy, by natural id. */
final class NaturalIdAccess extends Access implements NaturalIdDataAccess {
  NaturalIdAccess(
      DomainRegion region, DomainDataCachingConfig config, CacheAccess<Object, Object> cache) {
    super(region, config, cache);
  }

  /** Returns null if the entity's natural id is not cached. */
  static @Nullable NaturalIdAccess of(EntityPersister persister) {
    return persister.getNaturalIdCacheAccessStrategy() instanceof NaturalIdAccess access
        ? access
        : null;
  }

  /**
   * For each entity that it loads, Hibernate asks whether it need store the natural id. A fill
   * finds that out by itself, with no wait.
   */
  @Override
  public @Nullable Object get(SharedSessionContractImplementor session, Object key) {
    return ahead(session).isActive() || readsRows(session) ? null : super.get(session, key);
  }

  /** An entity that came from the cache is no reason to write to it. */
  @Override
  public boolean putFromLoad(
      SharedSessionContractImplementor session, Object key, Object id, @Nullable Object version) {
    return (!ahead(session).isActive() || readsRows(session))
        && super.putFromLoad(session, key, id, version);
  }

  private static boolean readsRows(SharedSessionContractImplementor session) {
    PersistenceContext context = session.getPersistenceContextInternal();
    return context.hasLoadContext() && !context.getLoadContexts().isLoadingFinished();
  }

  /**
   * Hibernate calls this for each row that it has deleted, or failed to insert. {@link RowWrites}
   * has given those to the transaction already, so nothing depends on the answer.
   */
  @Override
  public void evict(Object key) {
    Transaction eviction = caches().manager().begin(System.nanoTime());
    cache().in(eviction).evict(List.of(Keys.of(key)));
    eviction.completeAsync(Outcome.COMMITTED);
  }

  @Override
  public Object generateCacheKey(
      Object values, EntityPersister persister, SharedSessionContractImplementor session) {
    return DefaultCacheKeysFactory.staticCreateNaturalIdKey(values, persister, session);
  }

  @Override
  public Object getNaturalIdValues(Object key) {
    return DefaultCacheKeysFactory.staticGetNaturalIdValues(key);
  }

  @Override
  public boolean insert(SharedSessionContractImplementor session, Object key, Object id) {
    return inserting(session);
  }

  @Override
  public boolean afterInsert(SharedSessionContractImplementor session, Object key, Object id) {
    return inserted(session, key, id);
  }

  @Override
  public boolean update(SharedSessionContractImplementor session, Object key, Object id) {
    return updating();
  }

  @Override
  public boolean afterUpdate(
      SharedSessionContractImplementor session, Object key, Object id, @Nullable SoftLock lock) {
    return updated(session, key, id);
  }
}
