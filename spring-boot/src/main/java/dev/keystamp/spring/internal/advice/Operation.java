package dev.keystamp.spring.internal.advice;

import static dev.keystamp.spring.internal.advice.MethodExpressions.parse;
import static java.util.Objects.requireNonNull;
import static org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils.qualifiedBeanOfType;

import dev.keystamp.spring.annotation.CacheEvictTags;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.expression.Expression;

/** One caching annotation, with its expressions parsed and its beans found. */
record Operation(
    Kind kind,
    CacheOperation declared,
    CacheResolver resolver,
    KeyGenerator keyGenerator,
    @Nullable Expression key,
    @Nullable Expression condition,
    @Nullable Expression unless) {

  /** In the order in which they take effect after the method. */
  enum Kind {
    READ,
    PUT,
    EVICT,
    CLEAR,
    EVICT_TAGS;

    static Kind of(CacheOperation declared) {
      if (declared instanceof CacheEvictOperation evict) {
        if (evict.isCacheWide()) {
          return CLEAR;
        }
        return CacheEvictTags.MARK.equals(evict.getKey()) ? EVICT_TAGS : EVICT;
      }
      return declared instanceof CachePutOperation ? PUT : READ;
    }

    boolean stores() {
      return this == READ || this == PUT;
    }
  }

  static Operation of(CacheOperation declared, CacheAspectSupport defaults, BeanFactory beans) {
    String unless = null;
    if (declared instanceof CacheableOperation cacheable) {
      unless = cacheable.getUnless();
    } else if (declared instanceof CachePutOperation put) {
      unless = put.getUnless();
    }
    return new Operation(
        Kind.of(declared),
        declared,
        resolverOf(declared, defaults, beans),
        declared.getKeyGenerator().isBlank()
            ? defaults.getKeyGenerator()
            : qualifiedBeanOfType(beans, KeyGenerator.class, declared.getKeyGenerator()),
        parse(declared.getKey()),
        parse(declared.getCondition()),
        parse(unless));
  }

  static CacheResolver resolverOf(
      CacheOperation declared, CacheAspectSupport defaults, BeanFactory beans) {
    if (!declared.getCacheResolver().isBlank()) {
      return qualifiedBeanOfType(beans, CacheResolver.class, declared.getCacheResolver());
    }
    if (!declared.getCacheManager().isBlank()) {
      return new SimpleCacheResolver(
          qualifiedBeanOfType(beans, CacheManager.class, declared.getCacheManager()));
    }
    return requireNonNull(defaults.getCacheResolver(), "No CacheResolver or CacheManager is set");
  }

  boolean isBeforeInvocation() {
    return declared instanceof CacheEvictOperation evict && evict.isBeforeInvocation();
  }

  boolean isSync() {
    return declared instanceof CacheableOperation cacheable && cacheable.isSync();
  }
}
