package dev.keystamp.internal.engine.entry;

import static java.util.Objects.requireNonNull;

import dev.keystamp.spi.NewEntry;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import org.jspecify.annotations.Nullable;

/**
 * Where missing values come from.
 *
 * @param loader gives the values of those keys that have one
 * @param terms asked after the loader has run
 * @param remembersAbsence whether a missing row is remembered, and that memory heeded
 * @param origin the user's object, for messages
 */
public record LoadSource<K, V>(
    Function<Set<K>, ? extends @Nullable Map<K, ? extends @Nullable V>> loader,
    Supplier<EntryTerms> terms,
    boolean remembersAbsence,
    Object origin) {

  /** A function for many keys, whose exceptions pass as they are. */
  public static <K, V> LoadSource<K, V> ofAll(
      Function<Set<K>, ? extends @Nullable Map<K, ? extends @Nullable V>> loader) {
    return new LoadSource<K, V>(loader, () -> EntryTerms.DEFAULT, true, loader);
  }

  /** A supplier of one key's value and its terms, for one load. */
  public static <K, V> LoadSource<K, V> ofEntry(Supplier<NewEntry<V>> loader) {
    AtomicReference<EntryTerms> terms = new AtomicReference<>(EntryTerms.DEFAULT);
    return new LoadSource<K, V>(
        keys -> {
          NewEntry<V> loaded = loader.get();
          terms.set(EntryTerms.of(loaded));
          return Collections.singletonMap(keys.iterator().next(), loaded.value());
        },
        () -> requireNonNull(terms.get()),
        true,
        loader);
  }

  /** A function for one key, whose exceptions pass as they are. */
  public static <K, V> LoadSource<K, V> of(
      Function<? super K, ? extends @Nullable V> loader, long life) {
    return new LoadSource<K, V>(
        keys -> {
          K key = keys.iterator().next();
          return Collections.singletonMap(key, loader.apply(key));
        },
        () -> new EntryTerms(life, List.of()),
        true,
        loader);
  }

  /** A JCache loader, asked for one key. */
  public static <K, V> LoadSource<K, V> through(CacheLoader<K, V> loader) {
    LoadSource<K, V> single = of(loader::load, Expiry.BY_POLICY);
    return new LoadSource<K, V>(
        keys -> wrapped(() -> single.load(keys)), () -> EntryTerms.DEFAULT, false, loader);
  }

  /** A JCache loader, asked for many keys. */
  public static <K, V> LoadSource<K, V> throughAll(CacheLoader<K, V> loader) {
    return new LoadSource<K, V>(
        keys -> wrapped(() -> loader.loadAll(keys)), () -> EntryTerms.DEFAULT, false, loader);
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
