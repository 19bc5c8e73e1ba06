package dev.keystamp.hibernate.internal;

import org.hibernate.cache.spi.Region;
import org.hibernate.cache.spi.RegionFactory;

/** What all regions have in common. */
abstract class NamedRegion implements Region {
  final Regions regions;
  private final String name;

  NamedRegion(Regions regions, String name) {
    this.regions = regions;
    this.name = name;
  }

  @Override
  public final String getName() {
    return name;
  }

  @Override
  public final RegionFactory getRegionFactory() {
    return regions;
  }

  /** The data stays for other JVMs, and the factory closes the caches. */
  @Override
  public final void destroy() {}
}
