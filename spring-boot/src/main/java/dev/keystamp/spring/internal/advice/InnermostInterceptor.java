package dev.keystamp.spring.internal.advice;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * The last advice before a cached method. Where the transaction advice is inside the cache advice,
 * as is usual in Spring Boot, only here is the result known while the commit is still to come.
 */
final class InnermostInterceptor implements MethodInterceptor {
  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    Object returned = invocation.proceed();
    if (!(invocation instanceof ProxyMethodInvocation shared)
        || !(shared.getUserAttribute(PlannedCall.PLAN) instanceof PlannedCall plan)) {
      return returned;
    }
    return plan.method().returnKind.watch(returned, plan::announced);
  }
}
