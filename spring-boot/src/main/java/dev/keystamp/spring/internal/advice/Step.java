package dev.keystamp.spring.internal.advice;

import static dev.keystamp.spring.internal.advice.MethodExpressions.NOT_YET;

import dev.keystamp.spring.internal.advice.Operation.Kind;
import dev.keystamp.spring.internal.cache.Terms;
import dev.keystamp.spring.internal.tx.Change;
import dev.keystamp.spring.internal.tx.ManagedCache;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;

/** One operation of one call, with the caches that were resolved for it. */
record Step(
    CachedMethod method,
    Operation operation,
    List<ResolvedCache> caches,
    Object target,
    CacheErrorHandler errors) {

  Kind kind() {
    return operation.kind();
  }

  private EvaluationContext context(Item item, @Nullable Object result) {
    List<Cache> resolved = caches.stream().map(each -> each.cache).toList();
    return method.expressions.context(resolved, target, item.args, result);
  }

  private boolean isTrue(Expression expression, Item item, @Nullable Object result) {
    return Boolean.TRUE.equals(expression.getValue(context(item, result), Boolean.class));
  }

  boolean applies(Item item, @Nullable Object result) {
    Expression condition = operation.condition();
    return condition == null || isTrue(condition, item, result);
  }

  /** Whether the condition holds before the method has run, or depends on its result. */
  boolean mayApply(Item item) {
    try {
      return applies(item, NOT_YET);
    } catch (MethodExpressions.NeedsResult e) {
      return true;
    }
  }

  Object key(Item item, @Nullable Object result) {
    Expression expression = operation.key();
    Object key =
        expression == null
            ? operation.keyGenerator().generate(target, method.method, item.args)
            : expression.getValue(context(item, result));
    if (key == null) {
      throw new IllegalArgumentException(
          "The cache key of "
              + method
              + " is null. If it names an argument, compile with -parameters");
    }
    return key;
  }

  /** The terms on which a result is stored; null if it is not. */
  @Nullable Terms termsOf(Item item, @Nullable Object result) {
    return method.termsOf(() -> context(item, result));
  }

  boolean isVetoed(Item item, @Nullable Object result) {
    Expression unless = operation.unless();
    return unless != null && isTrue(unless, item, result);
  }

  /**
   * The entries that this step is likely to change, as evictions. It has no effect on any cache.
   *
   * @param result {@link MethodExpressions#NOT_YET} before the method has run
   */
  List<Change> expected(Item item, @Nullable Object result) {
    List<Change> changes = new ArrayList<>();
    try {
      if (result == NOT_YET ? mayApply(item) : applies(item, result)) {
        caches.stream()
            .filter(cache -> cache.managed() != null)
            .forEach(cache -> changes.addAll(evictions(cache, item, result)));
      }
    } catch (RuntimeException ignored) {
      // The key needs the result, or an id that the method has yet to assign. If it is at fault,
      // it fails again when the change is made.
    }
    return changes;
  }

  /** The changes that this step makes once the method has returned, or before if it says so. */
  List<Change> changes(Item item, @Nullable Object result) {
    List<Change> changes = new ArrayList<>();
    boolean puts = kind() == Kind.PUT && item.hasValue();
    if (applies(item, result) && !(puts && isVetoed(item, result))) {
      Terms terms = puts ? termsOf(item, result) : null;
      for (ResolvedCache cache : caches) {
        changes.addAll(
            terms == null
                ? evictions(cache, item, result)
                : put(cache, key(item, result), result, terms));
      }
    }
    return changes;
  }

  List<Change> put(ResolvedCache cache, Object key, @Nullable Object value, Terms terms) {
    try {
      return cache.changesOf(terms, each -> each.put(key, value));
    } catch (RuntimeException e) {
      errors.handleCachePutError(e, cache.cache, key, value);
      return List.of();
    }
  }

  private List<Change> evictions(ResolvedCache cache, Item item, @Nullable Object result) {
    if (kind() == Kind.EVICT_TAGS) {
      ManagedCache managed = cache.managed();
      return managed == null
          ? List.of()
          : method.evictedTags.tags(() -> context(item, result)).stream()
              .<Change>map(tag -> new Change.EvictTag(managed, tag))
              .toList();
    }
    Object key = kind() == Kind.CLEAR ? null : key(item, result);
    boolean atOnce = operation.isBeforeInvocation();
    try {
      if (key == null) {
        return cache.changesOf(Terms.NONE, atOnce ? Cache::invalidate : Cache::clear);
      }
      return cache.changesOf(
          Terms.NONE, atOnce ? each -> each.evictIfPresent(key) : each -> each.evict(key));
    } catch (RuntimeException e) {
      handle(e, cache.cache, key);
      return List.of();
    }
  }

  /** Tells the application's error handler of a failed eviction, of a whole cache if no key. */
  void handle(RuntimeException failure, Cache cache, @Nullable Object key) {
    if (key == null) {
      errors.handleCacheClearError(failure, cache);
    } else {
      errors.handleCacheEvictError(failure, cache, key);
    }
  }
}
