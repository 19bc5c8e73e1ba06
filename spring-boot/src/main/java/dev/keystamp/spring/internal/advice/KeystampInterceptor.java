package dev.keystamp.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spring.internal.advice.Operation.Kind;
import dev.keystamp.spring.internal.tx.ManagedCache;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.core.MethodClassKey;
import org.springframework.util.ClassUtils;

/** Stands in for one of Spring's cache interceptors, whose configuration it uses. */
final class KeystampInterceptor implements MethodInterceptor {
  private final CacheInterceptor springs;
  private final RecordingInterceptor fallback;
  private final ConfigurableListableBeanFactory beans;
  private final AnnotatedMethods annotated;
  private final Map<MethodClassKey, Optional<CachedMethod>> methods = new ConcurrentHashMap<>();

  /** As with Spring's, nothing is cached until all singletons are there. */
  private volatile boolean started;

  KeystampInterceptor(CacheInterceptor springs, ConfigurableListableBeanFactory beans) {
    this.springs = springs;
    this.fallback = new RecordingInterceptor(springs, invocation -> false);
    this.beans = beans;
    this.annotated = new AnnotatedMethods(requireNonNull(springs.getCacheOperationSource()));
  }

  AnnotatedMethods annotated() {
    return annotated;
  }

  /** Also checks the methods that have annotations of ours, so that a mistake stops start-up. */
  void start() {
    if (!started) {
      springs.afterSingletonsInstantiated();
      annotated.forEachExtended(this::describe);
      started = true;
    }
  }

  private Optional<CachedMethod> describe(Method method, Class<?> targetClass) {
    MethodClassKey key = new MethodClassKey(method, targetClass);
    Optional<CachedMethod> known = methods.get(key);
    if (known == null) {
      // Not in computeIfAbsent: this may create beans, which may call cached methods.
      known = read(method, targetClass);
      methods.put(key, known);
    }
    return known;
  }

  private Optional<CachedMethod> read(Method method, Class<?> targetClass) {
    Collection<CacheOperation> declared =
        requireNonNull(springs.getCacheOperationSource()).getCacheOperations(method, targetClass);
    if (declared == null || declared.isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(new CachedMethod(method, targetClass, declared, springs, beans));
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException(
          "Cannot cache " + ClassUtils.getQualifiedMethodName(method) + ": " + e.getMessage(), e);
    }
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    PlannedCall plan = started ? plan(invocation) : null;
    if (plan == null || (plan.loadsOnce() && !plan.isDirect())) {
      return fallback.invoke(invocation);
    }
    try {
      return plan.method().returnKind.run(plan);
    } catch (ThrowableWrapper e) {
      throw e.getOriginal();
    }
  }

  /** Null if the call touches no cache of Keystamp's. */
  private @Nullable PlannedCall plan(MethodInvocation invocation) {
    Object target = requireNonNull(invocation.getThis());
    CachedMethod method =
        describe(invocation.getMethod(), AopProxyUtils.ultimateTargetClass(target)).orElse(null);
    if (method == null || !(invocation instanceof ProxyMethodInvocation resumable)) {
      return null;
    }
    Object[] args = method.flatten(invocation.getArguments());
    List<Step> steps = new ArrayList<>(method.operations.size());
    ManagerAccess manager = null;
    for (Operation operation : method.operations) {
      List<ResolvedCache> caches = resolve(operation, target, method.method, args);
      steps.add(new Step(method, operation, caches, target, springs.getErrorHandler()));
      for (ResolvedCache cache : caches) {
        ManagedCache ours = cache.managed();
        manager = ours != null ? ours.manager() : manager;
      }
    }
    return manager == null
        ? null
        : new PlannedCall(method, resumable, target, args, steps, manager);
  }

  private List<ResolvedCache> resolve(
      Operation operation, Object target, Method method, Object[] args) {
    List<ResolvedCache> caches = new ArrayList<>(1);
    CacheOperation declared = operation.declared();
    if (operation.kind() != Kind.EVICT_TAGS || !declared.getCacheNames().isEmpty()) {
      add(operation.resolver(), new Resolution<>(declared, target, method, args), caches);
    }
    if (operation.kind() == Kind.EVICT_TAGS) {
      for (CacheOperation tagging : annotated.tagging()) {
        add(
            Operation.resolverOf(tagging, springs, beans),
            new Resolution<>(tagging, target, method, args),
            caches);
      }
    }
    if (caches.isEmpty()) {
      throw new IllegalStateException(
          operation.kind() == Kind.EVICT_TAGS
              ? "No method has @CacheTags, so @CacheEvictTags needs cacheNames on " + method
              : "No cache could be resolved for " + declared);
    }
    return caches;
  }

  private static void add(
      CacheResolver resolver, Resolution<CacheOperation> call, List<ResolvedCache> caches) {
    for (Cache cache : resolver.resolveCaches(call)) {
      if (caches.isEmpty() || caches.stream().noneMatch(known -> known.cache == cache)) {
        caches.add(new ResolvedCache(cache));
      }
    }
  }
}
