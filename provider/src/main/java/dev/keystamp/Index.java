package dev.keystamp;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A secondary key: a way to reach entries by something that their values hold.
 *
 * <p>An index key may be of any type that a cache key may be; use a record or a list for a
 * composite one. Null is not indexed. JVMs recognise an index by its name, uniqueness and treatment
 * of case, so give it a new name when its function changes.
 *
 * @param <V> the type of values
 * @param <I> the type of index keys
 */
public final class Index<V, I> {
  private static final int MAX_NAME = 200;

  private final String name;
  private final boolean unique;
  private final boolean ignoresCase;
  private final Function<? super V, ? extends @Nullable Collection<? extends @Nullable I>> keys;

  private Index(
      String name,
      boolean unique,
      boolean ignoresCase,
      Function<? super V, ? extends @Nullable Collection<? extends @Nullable I>> keys) {
    if (name.isEmpty() || name.length() > MAX_NAME) {
      throw new IllegalArgumentException("An index's name has 1 to " + MAX_NAME + " characters");
    }
    this.name = name;
    this.unique = unique;
    this.ignoresCase = ignoresCase;
    this.keys = requireNonNull(keys, "function");
  }

  /** An index with one entry a key. On a clash the newest write wins and the older entry goes. */
  public static <V, I> Index<V, I> unique(
      String name, Function<? super V, ? extends @Nullable I> key) {
    return new Index<>(name, true, false, Index.<V, I>single(key));
  }

  /** An index under whose keys any number of entries may stand. */
  public static <V, I> Index<V, I> nonUnique(
      String name, Function<? super V, ? extends @Nullable I> key) {
    return new Index<>(name, false, false, Index.<V, I>single(key));
  }

  /** A non-unique index in which each entry stands under several keys. */
  public static <V, I> Index<V, I> tags(
      String name,
      Function<? super V, ? extends @Nullable Collection<? extends @Nullable I>> keys) {
    return new Index<>(name, false, false, keys);
  }

  private static <V, I> Function<V, List<I>> single(
      Function<? super V, ? extends @Nullable I> key) {
    requireNonNull(key, "function");
    return value -> {
      I found = key.apply(value);
      return found == null ? List.of() : List.of(found);
    };
  }

  /**
   * Returns an index like this one in which case makes no difference, in any locale. That applies
   * to keys that are strings, and to the strings in keys that are lists.
   */
  public Index<V, I> ignoringCase() {
    return new Index<>(name, unique, true, keys);
  }

  /** The index's name. */
  public String name() {
    return name;
  }

  /** Whether a key leads to at most one entry. */
  public boolean isUnique() {
    return unique;
  }

  /** Whether case makes no difference. */
  public boolean ignoresCase() {
    return ignoresCase;
  }

  /** The keys under which a value stands, each in its {@link #normalize normal form}. */
  public List<Object> keysOf(V value) {
    Collection<? extends @Nullable I> found = keys.apply(value);
    if (found == null) {
      return List.of();
    }
    List<Object> normal = new ArrayList<>(found.size());
    for (I key : found) {
      if (key != null) {
        normal.add(normalize(key));
      }
    }
    return normal;
  }

  /** The form in which the index compares a key. */
  public Object normalize(I key) {
    return ignoresCase ? fold(key) : key;
  }

  private Object fold(Object key) {
    if (key instanceof String text) {
      return text.toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }
    if (key instanceof List<?> parts) {
      List<@Nullable Object> folded = new ArrayList<>(parts.size());
      for (Object part : parts) {
        folded.add(part == null ? null : fold(part));
      }
      return folded;
    }
    if (key instanceof Record) {
      throw new IllegalArgumentException(
          "Index '" + name + "' cannot ignore case inside a record; use a List as its key");
    }
    return key;
  }

  @Override
  public String toString() {
    return (unique ? "unique index '" : "index '") + name + (ignoresCase ? "' ignoring case" : "'");
  }
}
