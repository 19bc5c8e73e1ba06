package dev.keystamp.spring.internal.advice;

import dev.keystamp.spring.annotation.CacheEach;
import dev.keystamp.spring.annotation.CacheEvictTags;
import dev.keystamp.spring.annotation.CacheTags;
import dev.keystamp.spring.annotation.CacheTtl;
import dev.keystamp.spring.internal.advice.Operation.Kind;
import dev.keystamp.spring.internal.cache.Terms;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.EvaluationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** What the annotations of one method of one class say. */
final class CachedMethod {
  private static final Logger LOG = LoggerFactory.getLogger(CachedMethod.class);

  final Method method;
  final List<Operation> operations;
  final MethodExpressions expressions;
  final ReturnKind returnKind;
  final Items items;
  final TagExpressions evictedTags;

  private final Method implementation;
  private final Lifetimes lifetimes;
  private final TagExpressions tags;
  private final AtomicBoolean warned = new AtomicBoolean();

  CachedMethod(
      Method called,
      Class<?> targetClass,
      Collection<CacheOperation> declared,
      CacheAspectSupport defaults,
      ConfigurableBeanFactory beans) {
    this.method = BridgeMethodResolver.findBridgedMethod(called);
    this.implementation =
        Proxy.isProxyClass(targetClass)
            ? method
            : AopUtils.getMostSpecificMethod(called, targetClass);
    this.operations =
        declared.stream()
            .map(each -> Operation.of(each, defaults, beans))
            .sorted(Comparator.comparing(Operation::kind))
            .toList();
    this.expressions = new MethodExpressions(method, implementation, targetClass, beans);
    this.returnKind = ReturnKind.of(method);
    CacheTtl ttl = find(CacheTtl.class);
    this.lifetimes =
        Lifetimes.of(
            ttl != null
                ? ttl
                : AnnotatedElementUtils.findMergedAnnotation(
                    implementation.getDeclaringClass(), CacheTtl.class),
            text -> Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), ""));
    CacheTags tagged = find(CacheTags.class);
    this.tags = tagged == null ? TagExpressions.of() : TagExpressions.of(tagged.value());
    CacheEvictTags evicted = find(CacheEvictTags.class);
    this.evictedTags = evicted == null ? TagExpressions.of() : TagExpressions.of(evicted.value());
    CacheEach each = find(CacheEach.class);
    this.items =
        each == null
            ? Items.WHOLE
            : new EachId(
                each, implementation, returnKind.valueType(implementation), stores(), expressions);
    if (!stores() && (ttl != null || tagged != null)) {
      throw new IllegalArgumentException("@CacheTtl and @CacheTags need @Cacheable or @CachePut");
    }
  }

  private <A extends Annotation> @Nullable A find(Class<A> type) {
    A own = AnnotatedElementUtils.findMergedAnnotation(implementation, type);
    return own != null ? own : AnnotatedElementUtils.findMergedAnnotation(method, type);
  }

  boolean has(Kind kind) {
    return operations.stream().anyMatch(operation -> operation.kind() == kind);
  }

  private boolean stores() {
    return has(Kind.READ) || has(Kind.PUT);
  }

  /** Whether anything looks at what the method returns. If not, a stream need not be collected. */
  boolean needsResult() {
    return stores()
        || Stream.concat(
                evictedTags.expressions().stream(),
                operations.stream().flatMap(each -> Stream.of(each.key(), each.condition())))
            .anyMatch(each -> each != null && each.getExpressionString().contains("#result"));
  }

  /** The arguments as key generators expect them, with those of a varargs method in line. */
  Object[] flatten(Object[] args) {
    if (!method.isVarArgs()) {
      return args;
    }
    Object[] rest = ObjectUtils.toObjectArray(args[args.length - 1]);
    Object[] flat = Arrays.copyOf(args, args.length - 1 + rest.length);
    System.arraycopy(rest, 0, flat, args.length - 1, rest.length);
    return flat;
  }

  /** The life and tags of a result; null if it must not be stored. */
  @Nullable Terms termsOf(Supplier<EvaluationContext> context) {
    try {
      Duration ttl = lifetimes.of(context);
      return ttl != null && (ttl.isNegative() || ttl.isZero())
          ? null
          : new Terms(ttl, tags.tags(context));
    } catch (RuntimeException e) {
      if (warned.compareAndSet(false, true)) {
        LOG.warn("A result of {} is not cached, as its @CacheTtl or @CacheTags failed", this, e);
      }
      return null;
    }
  }

  @Override
  public String toString() {
    return ClassUtils.getQualifiedMethodName(implementation);
  }
}
