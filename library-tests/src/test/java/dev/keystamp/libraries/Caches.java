package dev.keystamp.libraries;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import java.net.URI;
import java.util.Properties;

/** Two managers on one Redis: what one writes, the other reads. */
final class Caches implements AutoCloseable {
  final KeystampCache<Object, Object> writer;
  final KeystampCache<Object, Object> reader;

  Caches(String url) {
    writer = open(url);
    reader = open(url);
  }

  private static KeystampCache<Object, Object> open(String url) {
    return new KeystampCachingProvider()
        .getCacheManager(URI.create(url), null, new Properties())
        .createCache("libraries", new KeystampConfiguration<>());
  }

  @SuppressWarnings("unchecked")
  <T> T copy(T value) {
    writer.put("value", value);
    return (T) reader.get("value");
  }

  @Override
  public void close() {
    writer.getCacheManager().close();
    reader.getCacheManager().close();
  }
}
