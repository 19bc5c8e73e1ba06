package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import java.util.Comparator;
import java.util.function.BiPredicate;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.internal.DefaultCacheKeysFactory;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.cache.spi.entry.CacheEntry;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The entities of one hierarchy. */
final class EntityAccess extends Access implements EntityDataAccess {
  EntityAccess(
      DomainRegion region, DomainDataCachingConfig config, CacheAccess<Object, Object> cache) {
    super(region, config, cache);
  }

  /** Returns null if the entity is not cached. */
  static @Nullable EntityAccess of(EntityPersister persister) {
    return persister.getCacheAccessStrategy() instanceof EntityAccess access ? access : null;
  }

  /** The key in Keystamp's cache. */
  Object keyOf(SharedSessionContractImplementor session, Object id) {
    return Keys.of(
        generateCacheKey(id, root(), session.getFactory(), session.getTenantIdentifier()));
  }

  private EntityPersister root() {
    return caches().factory().getMappingMetamodel().getEntityDescriptor(role());
  }

  private CacheEntry entryOf(Object cached) {
    return (CacheEntry) root().getCacheEntryStructure().destructure(cached, caches().factory());
  }

  boolean isOlder(Object cached, Object version) {
    Object known = entryOf(cached).getVersion();
    Comparator<Object> order = root().getVersionJavaType().getComparator();
    return known == null || order.compare(known, version) < 0;
  }

  /** Compares a stored value with a loaded one. Another database's is no difference. */
  BiPredicate<Object, Object> sameRowIn(SharedSessionContractImplementor session) {
    return (stored, loaded) -> {
      Object before = caches().unwrap(stored);
      Object now = caches().unwrap(loaded);
      return before == null
          || now == null
          || new SameRow(session).test(entryOf(before), entryOf(now));
    };
  }

  @Override
  void expectReferences(SharedSessionContractImplementor session, Object cached) {
    References.expectThoseOf(session, entryOf(cached));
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
    return updated(session, key, value);
  }
}
