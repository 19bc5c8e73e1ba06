package dev.keystamp.hibernate.internal;

import org.hibernate.cache.spi.Region;
import org.hibernate.cache.spi.RegionFactory;

/** What all regions have in common. */
abstract class NamedRegion implements Region {
  final FactoryCaches caches;
  private final String name;

  NamedRegion(FactoryCaches caches, String name) {
    this.caches = caches;
    this.name = name;
  }

  @Override
  public final String getName() {
    return name;
  }

  @Override
  public final RegionFactory getRegionFactory() {
    return caches.regionFactory();
  }

  /** The data stays for other JVMs, and the factory closes the caches. */
  @Override
  public final void destroy() {}
}
