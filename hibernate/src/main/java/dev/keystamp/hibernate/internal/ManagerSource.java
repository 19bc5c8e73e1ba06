package dev.keystamp.hibernate.internal;

import static dev.keystamp.hibernate.KeystampRegionFactory.MANAGER;
import static dev.keystamp.hibernate.KeystampRegionFactory.URI;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Properties;
import org.hibernate.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** The cache manager that Hibernate's properties supply, or a private one that they describe. */
record ManagerSource(KeystampCacheManager manager, boolean owned) {
  private static final String OWN_PROPERTIES = "hibernate.cache.keystamp.";
  private static final String HIBERNATE = "hibernate.";
  private static final String SETTINGS = "keystamp.";

  static ManagerSource of(Map<String, Object> properties) {
    Properties settings = settingsIn(properties);
    Object uri = properties.get(URI);
    Object supplied = properties.get(MANAGER);
    if (supplied == null) {
      // A provider of its own, so that no other session factory can get or close this manager.
      return new ManagerSource(
          new KeystampCachingProvider().getCacheManager(parse(uri), null, settings), true);
    }
    if (!(supplied instanceof KeystampCacheManager manager) || manager.isClosed()) {
      throw new CacheException(MANAGER + " must be an open KeystampCacheManager instance");
    }
    if (uri != null || !settings.isEmpty()) {
      throw new CacheException(
          "%s supplies a manager whose settings are frozen, so %s would have no effect. Set it on that manager."
              .formatted(MANAGER, uri != null ? URI : settings.keys().nextElement()));
    }
    return new ManagerSource(manager, false);
  }

  void close() {
    if (owned) {
      manager.close();
    }
  }

  private static Properties settingsIn(Map<String, Object> properties) {
    Properties settings = new Properties();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(OWN_PROPERTIES) && !key.equals(URI) && !key.equals(MANAGER)) {
            throw new CacheException(
                "Unknown property %s. There are %s and %s; settings start with %s"
                    .formatted(key, URI, MANAGER, HIBERNATE + SETTINGS));
          }
          if (value == null) {
            return;
          }
          if (key.startsWith(HIBERNATE + SETTINGS)) {
            settings.put(key.substring(HIBERNATE.length()), value);
          } else if (key.startsWith(SETTINGS) && !value.equals(System.getProperty(key))) {
            // Hibernate copies system properties into its own, which must not raise their rank.
            settings.putIfAbsent(key, value);
          }
        });
    return settings;
  }

  private static java.net.@Nullable URI parse(@Nullable Object uri) {
    try {
      return uri == null ? null : new java.net.URI(uri.toString().strip());
    } catch (URISyntaxException e) {
      // Without the cause, whose message would show a password.
      throw new CacheException(URI + " is no URI: " + e.getReason());
    }
  }
}
