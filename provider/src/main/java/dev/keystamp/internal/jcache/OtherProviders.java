package dev.keystamp.internal.jcache;

import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.spi.CachingProvider;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says once that Keystamp's jar has made an application's provider one of two. A framework that
 * looks for the only provider then takes some other cache without a word, and never calls Keystamp,
 * so this is the only chance to say so.
 */
public final class OtherProviders {
  private static final Logger LOG = LoggerFactory.getLogger(OtherProviders.class);
  private static final AtomicBoolean SETTLED = new AtomicBoolean();

  private OtherProviders() {}

  /** An integration has chosen Keystamp, so there is nothing to say. */
  public static void chosen() {
    SETTLED.set(true);
  }

  /** Looks for providers other than this one, without creating any. */
  public static void warnOnce(Class<?> ours, ClassLoader loader) {
    if (SETTLED.getAndSet(true)) {
      return;
    }
    List<String> others;
    try {
      others =
          ServiceLoader.load(CachingProvider.class, loader).stream()
              .map(provider -> provider.type().getName())
              .filter(name -> !name.equals(ours.getName()))
              .toList();
    } catch (ServiceConfigurationError e) {
      return; // JCache's own search reports it.
    }
    if (!others.isEmpty()) {
      LOG.warn(
          "{} and Keystamp are both JCache providers. Unless the application names one, as with"
              + " spring.cache.jcache.provider, its framework may use neither and fall back on a"
              + " cache in memory.",
          String.join(", ", others));
    }
  }
}
