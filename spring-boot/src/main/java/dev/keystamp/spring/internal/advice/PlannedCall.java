package dev.keystamp.spring.internal.advice;

import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spring.internal.advice.Operation.Kind;
import dev.keystamp.spring.internal.cache.SpringCache;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/**
 * An intercepted call whose caches have been resolved. It is run once, or for each subscriber.
 *
 * @param args as expressions and key generators see them
 * @param manager of one of its caches
 */
@SuppressWarnings("ArrayRecordComponent")
record PlannedCall(
    CachedMethod method,
    ProxyMethodInvocation invocation,
    Object target,
    Object[] args,
    List<Step> steps,
    ManagerAccess manager) {

  /** The attributes of the invocation by which {@link InnermostInterceptor} finds the call. */
  static final String PLAN = PlannedCall.class.getName();

  private static final String RUN = CachedCall.class.getName();

  boolean reads() {
    return steps.get(0).kind() == Kind.READ;
  }

  boolean changesAnything() {
    return steps.get(steps.size() - 1).kind() != Kind.READ;
  }

  Step firstChange() {
    return steps.stream().filter(step -> step.kind() != Kind.READ).findFirst().orElseThrow();
  }

  /** Whether no cache has to be called through Spring's interface. */
  boolean isDirect() {
    for (Step step : steps) {
      for (ResolvedCache each : step.caches()) {
        if (!(each.cache instanceof SpringCache)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Callers that each wait for several keys could wait for each other, so those load freely. */
  boolean loadsOnce() {
    return steps.get(0).operation().isSync() && hasOneKey();
  }

  /** Whether all that it does is to look one key up in a cache of Keystamp's. */
  boolean isOneRead() {
    return reads() && hasOneKey() && isDirect();
  }

  private boolean hasOneKey() {
    return steps.size() == 1 && steps.get(0).caches().size() == 1 && method.items == Items.WHOLE;
  }

  void announce(CachedCall call) {
    invocation.setUserAttribute(RUN, call);
  }

  @Nullable CachedCall announced() {
    return (CachedCall) invocation.getUserAttribute(RUN);
  }

  /**
   * Goes on to the method, on any thread and any number of times. Aspects further in expect to find
   * the invocation on their thread.
   *
   * @throws ThrowableWrapper with whatever the method throws
   */
  @Nullable Object proceed(Object[] arguments) {
    invocation.setUserAttribute(PLAN, this);
    try {
      return ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone(arguments));
    } catch (Throwable e) {
      throw new ThrowableWrapper(e);
    }
  }

  /** Like {@link #proceed(Object[])}, for a run that has begun. */
  @Nullable Object proceed(CachedCall call) {
    announce(call);
    return proceed(call.arguments(invocation.getArguments()));
  }

  /** Like {@link #proceed(Object[])}, with the caller's arguments. */
  @Nullable Object proceed() {
    return proceed(invocation.getArguments());
  }
}
