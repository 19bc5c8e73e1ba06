package dev.keystamp.internal.engine.entry;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import org.jspecify.annotations.Nullable;

/**
 * Where missing values come from.
 *
 * @param loader gives the values of those keys that have one
 * @param life the life of a loaded entry, or {@link Expiry#BY_POLICY}
 * @param remembersAbsence whether a missing row is remembered, and that memory heeded
 */
public record Source<K, V>(
    Function<Set<K>, ? extends @Nullable Map<K, ? extends @Nullable V>> loader,
    long life,
    boolean remembersAbsence) {

  /** A function for one key, whose exceptions pass as they are. */
  public static <K, V> Source<K, V> of(
      Function<? super K, ? extends @Nullable V> loader, long life) {
    return new Source<K, V>(
        keys -> {
          K key = keys.iterator().next();
          return Collections.singletonMap(key, loader.apply(key));
        },
        life,
        true);
  }

  /** A JCache loader, asked for one key. */
  public static <K, V> Source<K, V> through(CacheLoader<K, V> loader) {
    Source<K, V> single = of(loader::load, Expiry.BY_POLICY);
    return new Source<K, V>(keys -> wrapped(() -> single.load(keys)), Expiry.BY_POLICY, false);
  }

  /** A JCache loader, asked for many keys. */
  public static <K, V> Source<K, V> throughAll(CacheLoader<K, V> loader) {
    return new Source<K, V>(keys -> wrapped(() -> loader.loadAll(keys)), Expiry.BY_POLICY, false);
  }

  public Map<K, ? extends @Nullable V> load(K key) {
    return load(Collections.singleton(key));
  }

  public Map<K, ? extends @Nullable V> load(Set<K> keys) {
    Map<K, ? extends @Nullable V> loaded = loader.apply(keys);
    return loaded == null ? Collections.<K, V>emptyMap() : loaded;
  }

  private static <T> T wrapped(Supplier<T> load) {
    try {
      return load.get();
    } catch (CacheLoaderException e) {
      throw e;
    } catch (Exception e) {
      throw new CacheLoaderException(e);
    }
  }
}
