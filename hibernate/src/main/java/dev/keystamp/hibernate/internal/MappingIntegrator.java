package dev.keystamp.hibernate.internal;

import org.hibernate.SessionFactory;
import org.hibernate.SessionFactoryObserver;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;

/** Shows the region factory what Hibernate's cache interfaces do not: the mapping, and events. */
public final class MappingIntegrator implements Integrator {
  @Override
  @SuppressWarnings("serial") // Observers are Serializable in name only.
  public void integrate(
      Metadata metadata, BootstrapContext context, SessionFactoryImplementor factory) {
    if (!(factory.getCache().getRegionFactory() instanceof Regions regions)) {
      return;
    }
    FactoryCaches caches = regions.cachesOf(factory);
    EventListenerRegistry events =
        factory.getServiceRegistry().requireService(EventListenerRegistry.class);
    // Hibernate's own observers come first, so these steps follow its changes of the schema.
    factory.addObserver(
        new SessionFactoryObserver() {
          @Override
          public void sessionFactoryCreated(SessionFactory created) {
            Loads.watch(factory, events);
            caches.identifyDatabase();
          }

          @Override
          public void sessionFactoryClosed(SessionFactory closed) {

            regions.stop(factory.getSessionFactoryOptions());
          }
        });
    caches.mapped(
        factory,
        new Fingerprints(metadata, factory.getSessionFactoryOptions()),
        new ModelTables(metadata, factory::getSqlStringGenerationContext));
    caches.rowWrites().listenTo(events);
  }

  @Override
  public void disintegrate(
      SessionFactoryImplementor factory, SessionFactoryServiceRegistry services) {}
}
