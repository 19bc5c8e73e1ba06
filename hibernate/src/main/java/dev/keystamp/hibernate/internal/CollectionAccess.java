package dev.keystamp.hibernate.internal;

import org.hibernate.cache.internal.DefaultCacheKeysFactory;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/** The collections of one role. */
final class CollectionAccess extends Access implements CollectionDataAccess {
  CollectionAccess(DomainDataRegion region, AccessType type, Entries entries) {
    super(region, type, entries);
  }

  @Override
  public Object generateCacheKey(
      Object id,
      CollectionPersister persister,
      SessionFactoryImplementor factory,
      @Nullable String tenant) {
    return DefaultCacheKeysFactory.staticCreateCollectionKey(id, persister, factory, tenant);
  }

  @Override
  public Object getCacheKeyId(Object key) {
    return DefaultCacheKeysFactory.staticGetCollectionId(key);
  }
}
