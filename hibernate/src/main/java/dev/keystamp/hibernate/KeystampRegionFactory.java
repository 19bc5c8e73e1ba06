package dev.keystamp.hibernate;

import dev.keystamp.hibernate.internal.Regions;

/**
 * Hibernate's second-level cache on Redis. Select it with {@code
 * hibernate.cache.region.factory_class=keystamp}.
 *
 * <p>From a commit on, no session in any JVM reads from the cache what it replaced.
 */
public class KeystampRegionFactory extends Regions {
  /** The value of {@code hibernate.cache.region.factory_class} that selects this class. */
  public static final String SHORT_NAME = "keystamp";

  /** The property for a Redis URL or the URI of a settings file. */
  public static final String URI = "hibernate.cache.keystamp.uri";

  /** The property for a {@link dev.keystamp.KeystampCacheManager} to use and leave open. */
  public static final String MANAGER = "hibernate.cache.keystamp.manager";

  private static final long serialVersionUID = 1L;

  /** Creates a factory for Hibernate to start. */
  public KeystampRegionFactory() {}
}
