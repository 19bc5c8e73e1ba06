package dev.keystamp.hibernate.internal;

import dev.keystamp.hibernate.KeystampRegionFactory;
import java.util.List;
import org.hibernate.boot.registry.selector.SimpleStrategyRegistrationImpl;
import org.hibernate.boot.registry.selector.StrategyRegistration;
import org.hibernate.boot.registry.selector.StrategyRegistrationProvider;
import org.hibernate.cache.spi.RegionFactory;

/** Lets Hibernate find the region factory by its short name. */
public final class ShortName implements StrategyRegistrationProvider {
  @Override
  @SuppressWarnings("rawtypes") // As Hibernate 6.6 declares it.
  public Iterable<StrategyRegistration> getStrategyRegistrations() {
    return List.of(
        new SimpleStrategyRegistrationImpl<>(
            RegionFactory.class, KeystampRegionFactory.class, KeystampRegionFactory.SHORT_NAME));
  }
}
