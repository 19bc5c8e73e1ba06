package dev.keystamp.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.keystamp.spring.internal.cache.SpringCache;
import javax.cache.annotation.CacheResult;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.cache.interceptor.AbstractCacheResolver;
import org.springframework.cache.jcache.interceptor.JCacheInterceptor;
import org.springframework.cache.jcache.interceptor.JCacheOperation;

/** JCache's annotations, whose keys only Spring's interceptor can work out. */
final class JCacheAnnotations {
  private JCacheAnnotations() {}

  static MethodInterceptor recording(JCacheInterceptor springs) {
    return new RecordingInterceptor(springs, call -> onlyChangesOurs(springs, call));
  }

  private static boolean onlyChangesOurs(JCacheInterceptor springs, MethodInvocation call) {
    Object target = requireNonNull(call.getThis());
    JCacheOperation<?> operation =
        springs
            .getCacheOperationSource()
            .getCacheOperation(call.getMethod(), AopProxyUtils.ultimateTargetClass(target));
    return operation != null
        && !(operation.getCacheAnnotation() instanceof CacheResult)
        && operation.getCacheResolver() instanceof AbstractCacheResolver resolver
        && resolver
            .resolveCaches(
                new Resolution<>(operation, target, call.getMethod(), call.getArguments()))
            .stream()
            .allMatch(SpringCache.class::isInstance);
  }
}
