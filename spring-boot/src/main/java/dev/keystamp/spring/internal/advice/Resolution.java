package dev.keystamp.spring.internal.advice;

import java.lang.reflect.Method;
import org.springframework.cache.interceptor.BasicOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;

/** What a {@code CacheResolver} is told of a call. */
final class Resolution<O extends BasicOperation> implements CacheOperationInvocationContext<O> {
  private final O operation;
  private final Object target;
  private final Method method;
  private final Object[] args;

  Resolution(O operation, Object target, Method method, Object[] args) {
    this.operation = operation;
    this.target = target;
    this.method = method;
    this.args = args;
  }

  @Override
  public O getOperation() {
    return operation;
  }

  @Override
  public Object getTarget() {
    return target;
  }

  @Override
  public Method getMethod() {
    return method;
  }

  @Override
  public Object[] getArgs() {
    return args;
  }
}
