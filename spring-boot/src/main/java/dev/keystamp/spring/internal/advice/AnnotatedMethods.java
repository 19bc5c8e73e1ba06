package dev.keystamp.spring.internal.advice;

import static org.springframework.core.annotation.AnnotatedElementUtils.hasAnnotation;

import dev.keystamp.spring.annotation.CacheEach;
import dev.keystamp.spring.annotation.CacheEvictTags;
import dev.keystamp.spring.annotation.CacheTags;
import dev.keystamp.spring.annotation.CacheTtl;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The cached methods of an application's beans, whether or not they have been called. An eviction
 * by tag must reach a cache that only other JVMs have filled so far.
 */
final class AnnotatedMethods {
  private record Extended(Method method, Class<?> type) {}

  private final CacheOperationSource source;
  private final Set<Class<?>> seen = ConcurrentHashMap.newKeySet();
  private final Set<CacheOperation> operations = ConcurrentHashMap.newKeySet();
  private final Set<CacheOperation> tagging = ConcurrentHashMap.newKeySet();
  private final Set<Extended> extended = ConcurrentHashMap.newKeySet();

  AnnotatedMethods(CacheOperationSource source) {
    this.source = source;
  }

  void add(Class<?> beanType) {
    Class<?> type = ClassUtils.getUserClass(beanType);
    if (!seen.add(type) || !source.isCandidateClass(type)) {
      return;
    }
    List<Class<?>> declaring = new ArrayList<>(ClassUtils.getAllInterfacesForClassAsSet(type));
    if (!Proxy.isProxyClass(type)) {
      declaring.add(type);
    }
    for (Class<?> each : declaring) {
      for (Method method : ReflectionUtils.getAllDeclaredMethods(each)) {
        Collection<CacheOperation> declared = source.getCacheOperations(method, type);
        if (declared != null && !method.isBridge()) {
          add(method, type, declared);
        }
      }
    }
  }

  private void add(Method method, Class<?> type, Collection<CacheOperation> declared) {
    operations.addAll(declared);
    if (hasAnnotation(method, CacheTags.class)) {
      declared.stream().filter(each -> Operation.Kind.of(each).stores()).forEach(tagging::add);
    }
    if (hasAnnotation(type, CacheTtl.class)
        || Stream.of(CacheTags.class, CacheEvictTags.class, CacheTtl.class, CacheEach.class)
            .anyMatch(ours -> hasAnnotation(method, ours))) {
      extended.add(new Extended(method, type));
    }
  }

  Set<CacheOperation> operations() {
    return operations;
  }

  /** The operations that store entries with tags. */
  Set<CacheOperation> tagging() {
    return tagging;
  }

  /** Gives each method that has one of Keystamp's own annotations, with its bean's class. */
  void forEachExtended(BiConsumer<Method, Class<?>> action) {
    extended.forEach(each -> action.accept(each.method(), each.type()));
  }
}
