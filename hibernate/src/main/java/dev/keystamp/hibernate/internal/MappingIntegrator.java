package dev.keystamp.hibernate.internal;

import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;

/** Shows the mapping to the region factory, which Hibernate's cache interfaces do not. */
public final class MappingIntegrator implements Integrator {
  @Override
  public void integrate(
      Metadata metadata, BootstrapContext context, SessionFactoryImplementor factory) {
    if (factory.getCache().getRegionFactory() instanceof Regions regions) {
      regions.mapped(new Fingerprints(metadata, factory.getSessionFactoryOptions()));
    }
  }

  @Override
  public void disintegrate(
      SessionFactoryImplementor factory, SessionFactoryServiceRegistry services) {}
}
