package dev.keystamp.hibernate.internal;

import org.hibernate.cache.internal.DefaultCacheKeysFactory;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The ids of one hierarchy, by natural id. */
final class NaturalIdAccess extends Access implements NaturalIdDataAccess {
  NaturalIdAccess(DomainDataRegion region, AccessType type, Entries entries) {
    super(region, type, entries);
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
    return updated(key, id, lock);
  }
}
