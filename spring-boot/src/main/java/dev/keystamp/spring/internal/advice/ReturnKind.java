package dev.keystamp.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;
import org.springframework.util.ClassUtils;

/** How a method hands over its value, and so on which threads the steps of a call run. */
interface ReturnKind {
  boolean REACTOR =
      ClassUtils.isPresent("reactor.core.publisher.Mono", ReturnKind.class.getClassLoader());

  static ReturnKind of(Method method) {
    Class<?> type = method.getReturnType();
    if (type == CompletableFuture.class || type == CompletionStage.class) {
      return new FutureReturn();
    }
    ReturnKind reactive = REACTOR ? ReactiveReturn.ofOrNull(method) : null;
    return reactive != null ? reactive : new PlainReturn(type);
  }

  /** The type of what is cached. */
  Class<?> valueType(Method method);

  /**
   * Runs a call, and gives what the method's caller gets.
   *
   * @throws ThrowableWrapper with what the method throws
   */
  @Nullable Object run(PlannedCall plan);

  /**
   * Shows the method's value to its call while a transaction around just the method is still open.
   *
   * @param call gives null if no call is under way
   */
  @Nullable Object watch(@Nullable Object returned, Supplier<@Nullable CachedCall> call);

  /** A failure as the method or the cache threw it. */
  static Throwable original(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    return cause instanceof ThrowableWrapper wrapper ? wrapper.getOriginal() : cause;
  }
}
