package dev.keystamp;

import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.jcache.OtherProviders;
import dev.keystamp.internal.jcache.RedisCacheManager;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import javax.cache.configuration.OptionalFeature;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** Keystamp as {@code javax.cache.Caching} finds it. A manager connects to Redis on first use. */
public final class KeystampCachingProvider implements CachingProvider {
  private record Scope(URI uri, ClassLoader loader) {}

  private final Map<Scope, RedisCacheManager> managers = new ConcurrentHashMap<>();

  /** Creates a provider with no managers. */
  public KeystampCachingProvider() {
    OtherProviders.warnOnce(getClass(), getDefaultClassLoader());
  }

  @Override
  public KeystampCacheManager getCacheManager(
      @Nullable URI uri, @Nullable ClassLoader classLoader, @Nullable Properties properties) {
    return managers.computeIfAbsent(
        scope(uri, classLoader),
        scope ->
            new RedisCacheManager(
                this,
                scope.uri(),
                scope.loader(),
                properties == null ? getDefaultProperties() : properties,
                closed -> managers.remove(scope, closed)));
  }

  @Override
  public KeystampCacheManager getCacheManager(
      @Nullable URI uri, @Nullable ClassLoader classLoader) {
    return getCacheManager(uri, classLoader, null);
  }

  @Override
  public KeystampCacheManager getCacheManager() {
    return getCacheManager(null, null, null);
  }

  /** The calling thread's context class loader, which sees the application's classes. */
  @Override
  public ClassLoader getDefaultClassLoader() {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    return context != null ? context : KeystampCachingProvider.class.getClassLoader();
  }

  @Override
  public URI getDefaultURI() {
    return Settings.DEFAULT_URI;
  }

  @Override
  public Properties getDefaultProperties() {
    return new Properties();
  }

  @Override
  public void close() {
    closeWhere(scope -> true);
  }

  @Override
  public void close(@Nullable ClassLoader classLoader) {
    ClassLoader loader = scope(null, classLoader).loader();
    closeWhere(scope -> scope.loader().equals(loader));
  }

  @Override
  public void close(@Nullable URI uri, @Nullable ClassLoader classLoader) {
    Scope named = scope(uri, classLoader);
    closeWhere(
        scope ->
            scope.equals(named)
                || named.equals(new Scope(Settings.withoutSecrets(scope.uri()), scope.loader())));
  }

  @Override
  public boolean isSupported(OptionalFeature feature) {
    return false;
  }

  private Scope scope(@Nullable URI uri, @Nullable ClassLoader loader) {
    return new Scope(
        uri == null ? getDefaultURI() : uri, loader == null ? getDefaultClassLoader() : loader);
  }

  private void closeWhere(Predicate<Scope> chosen) {
    for (Map.Entry<Scope, RedisCacheManager> entry : List.copyOf(managers.entrySet())) {
      if (chosen.test(entry.getKey())) {
        entry.getValue().close();
      }
    }
  }
}
