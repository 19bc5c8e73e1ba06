package dev.keystamp.spi;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.jcache.OtherProviders;
import dev.keystamp.internal.jcache.RedisCacheManager;
import java.net.URI;
import java.util.List;
import java.util.Properties;

/** Makes cache managers that belong to a framework, and that no static registry holds. */
public final class Managers {
  private Managers() {}

  /**
   * Makes a manager from these layers and no other source. It connects on first use, and is the
   * caller's to close.
   *
   * @param uri only names the manager, as in JMX
   * @param loader finds the classes of keys and values
   * @param layers a later one beats an earlier one
   */
  public static KeystampCacheManager create(
      URI uri, ClassLoader loader, List<SettingsLayer> layers) {
    OtherProviders.chosen();
    Settings settings = Settings.of(layers.stream().map(each -> each.layer).toList(), loader);
    return new RedisCacheManager(
        new KeystampCachingProvider(), uri, loader, new Properties(), settings, closed -> {});
  }
}
