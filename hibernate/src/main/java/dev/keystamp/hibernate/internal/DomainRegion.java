package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.follow.Dependency;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.metamodel.model.domain.NavigableRole;

/**
 * A region of entities, natural ids and collections. Each role has a cache of its own, so its keys
 * are bare ids, and neither a bulk update nor a new mapping of one role empties the others.
 */
final class DomainRegion extends NamedRegion implements DomainDataRegion {
  /** As in Hibernate's default name for a region of natural ids. */
  private static final String NATURAL_ID = "##NaturalId";

  private final Map<NavigableRole, EntityDataAccess> entities = new HashMap<>();
  private final Map<NavigableRole, NaturalIdDataAccess> naturalIds = new HashMap<>();
  private final Map<NavigableRole, CollectionDataAccess> collections = new HashMap<>();
  private final List<CacheAccess<Object, Object>> roles = new ArrayList<>();

  DomainRegion(FactoryCaches caches, DomainDataRegionConfig config) {
    super(caches, config.getRegionName());
    for (DomainDataCachingConfig role : config.getEntityCaching()) {
      entities.put(
          role.getNavigableRole(),
          new EntityAccess(this, role, open(role, "", ModelTables::ofEntity)));
    }
    for (DomainDataCachingConfig role : config.getNaturalIdCaching()) {
      naturalIds.put(
          role.getNavigableRole(),
          new NaturalIdAccess(this, role, open(role, NATURAL_ID, ModelTables::ofNaturalId)));
    }
    for (DomainDataCachingConfig role : config.getCollectionCaching()) {
      collections.put(
          role.getNavigableRole(),
          new CollectionAccess(this, role, open(role, "", ModelTables::ofCollection)));
    }
  }

  private CacheAccess<Object, Object> open(
      DomainDataCachingConfig config,
      String suffix,
      BiFunction<ModelTables, String, List<Dependency>> tables) {
    String role = config.getNavigableRole().getFullPath();
    String name = getName().equals(role + suffix) ? getName() : getName() + "/" + role + suffix;
    caches.describe(name, model -> tables.apply(model, role));
    CacheAccess<Object, Object> cache =
        caches.open(getName(), name, caches.fingerprints().ofRole(role), false);
    roles.add(cache);
    return cache;
  }

  @Override
  public EntityDataAccess getEntityDataAccess(NavigableRole role) {
    return accessTo(role, entities);
  }

  @Override
  public NaturalIdDataAccess getNaturalIdDataAccess(NavigableRole role) {
    return accessTo(role, naturalIds);
  }

  @Override
  public CollectionDataAccess getCollectionDataAccess(NavigableRole role) {
    return accessTo(role, collections);
  }

  private <T> T accessTo(NavigableRole role, Map<NavigableRole, T> accesses) {
    T access = accesses.get(role);
    if (access == null) {
      throw new IllegalArgumentException(
          "Region '" + getName() + "' does not cache " + role.getFullPath());
    }
    return access;
  }

  @Override
  public void clear() {
    caches.clear(roles);
  }
}
