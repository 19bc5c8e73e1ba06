package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import java.util.List;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.internal.DefaultCacheKeysFactory;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/** The collections of one role. */
final class CollectionAccess extends Access implements CollectionDataAccess {
  /** About how many rows the database sends in the time of one more query. */
  private static final int ROWS_PER_QUERY = 100;

  CollectionAccess(
      DomainRegion region, DomainDataCachingConfig config, CacheAccess<Object, Object> cache) {
    super(region, config, cache);
  }

  /** Returns null if the collection is not cached. */
  static @Nullable CollectionAccess of(CollectionPersister persister) {
    return persister.getCacheAccessStrategy() instanceof CollectionAccess access ? access : null;
  }

  /** The key in Keystamp's cache. */
  Object keyOf(SharedSessionContractImplementor session, Object owner) {
    return Keys.of(
        generateCacheKey(owner, persister(), session.getFactory(), session.getTenantIdentifier()));
  }

  private CollectionPersister persister() {
    return caches().factory().getMappingMetamodel().getCollectionDescriptor(role());
  }

  /**
   * Reads a hit's elements in one round trip. Hibernate would run a query for each that is missing,
   * so if several are, the collection misses and one query loads them all.
   */
  @Override
  public @Nullable Object get(SharedSessionContractImplementor session, Object key) {
    Object cached = super.get(session, key);
    ReadAhead ahead = ahead(session);
    if (cached == null || !ahead.isActive()) {
      return cached;
    }
    List<References.Target> elements = References.expectElementsOf(session, persister(), cached);
    long missing =
        elements.stream()
            .filter(element -> ahead.get(session, element.access(), element.key()) == null)
            .count();
    return missing > 1 + elements.size() / ROWS_PER_QUERY ? null : cached;
  }

  @Override
  void expectReferences(SharedSessionContractImplementor session, Object cached) {
    References.expectElementsOf(session, persister(), cached);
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
