package dev.keystamp.spring.internal.advice;

import static dev.keystamp.spring.internal.tx.Waiting.BLOCKING;
import static dev.keystamp.spring.internal.tx.Waiting.join;
import static org.springframework.util.ObjectUtils.unwrapOptional;

import dev.keystamp.spring.internal.tx.ThreadTransactions;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;
import org.springframework.core.ResolvableType;

/** A method that returns its value, perhaps in an {@code Optional}. All runs on its thread. */
record PlainReturn(Class<?> type) implements ReturnKind {
  @Override
  public Class<?> valueType(Method method) {
    ResolvableType returned = ResolvableType.forMethodReturnType(method);
    return (type == Optional.class ? returned.getGeneric() : returned).toClass();
  }

  @Override
  public @Nullable Object run(PlannedCall plan) {
    CachedCall call = new CachedCall(plan, ThreadTransactions.current());
    if (!call.begin(() -> unwrapOptional(plan.proceed()))) {
      return wrap(join(call.answer(BLOCKING)));
    }
    Object returned;
    try {
      returned = plan.proceed(call);
    } catch (ThrowableWrapper failure) {
      return wrap(join(call.failed(failure, BLOCKING)));
    }
    Object value = unwrapOptional(returned);
    Object answer = join(call.succeeded(value, BLOCKING));
    return answer == value ? returned : wrap(answer);
  }

  private @Nullable Object wrap(@Nullable Object value) {
    return type == Optional.class && !(value instanceof Optional)
        ? Optional.ofNullable(value)
        : value;
  }

  @Override
  public @Nullable Object watch(@Nullable Object returned, Supplier<@Nullable CachedCall> call) {
    CachedCall running = call.get();
    if (running != null) {
      join(
          running.returnedInside(ThreadTransactions.current(), unwrapOptional(returned), BLOCKING));
    }
    return returned;
  }
}
