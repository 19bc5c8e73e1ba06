package dev.keystamp.internal.codec.reflect;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Remembers one thing about each class without keeping any class loader alive. A {@link ClassValue}
 * alone would let a JDK class pin Keystamp's loader, and a map alone would pin the application's.
 */
public final class ClassCache<T> {
  private final Function<Class<?>, T> compute;
  private final Map<Class<?>, T> longerLived = new ConcurrentHashMap<>();
  private final ClassValue<T> others =
      new ClassValue<>() {
        @Override
        protected T computeValue(Class<?> type) {
          return compute.apply(type);
        }
      };

  public ClassCache(Function<Class<?>, T> compute) {
    this.compute = compute;
  }

  public T get(Class<?> type) {
    T known = longerLived.get(type);
    if (known != null) {
      return known;
    }
    if (!Classes.outlives(type, ClassCache.class.getClassLoader())) {
      return others.get(type);
    }
    // Not computeIfAbsent: computing may run a static initialiser that uses a cache.
    T computed = compute.apply(type);
    return Objects.requireNonNullElse(longerLived.putIfAbsent(type, computed), computed);
  }
}
