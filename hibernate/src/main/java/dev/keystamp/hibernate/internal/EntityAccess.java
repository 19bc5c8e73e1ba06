package dev.keystamp.hibernate.internal;

import org.hibernate.cache.internal.DefaultCacheKeysFactory;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The entities of one hierarchy. */
final class EntityAccess extends Access implements EntityDataAccess {
  EntityAccess(DomainDataRegion region, AccessType type, Entries entries) {
    super(region, type, entries);
  }

  @Override
  public Object generateCacheKey(
      Object id,
      EntityPersister persister,
      SessionFactoryImplementor factory,
      @Nullable String tenant) {
    return DefaultCacheKeysFactory.staticCreateEntityKey(id, persister, factory, tenant);
  }

  @Override
  public Object getCacheKeyId(Object key) {
    return DefaultCacheKeysFactory.staticGetEntityId(key);
  }

  @Override
  public boolean insert(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version) {
    return inserting(session);
  }

  @Override
  public boolean afterInsert(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version) {
    return inserted(session, key, value);
  }

  @Override
  public boolean update(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version,
      @Nullable Object previousVersion) {
    return updating();
  }

  @Override
  public boolean afterUpdate(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      @Nullable Object version,
      @Nullable Object previousVersion,
      @Nullable SoftLock lock) {
    return updated(key, value, lock);
  }
}
