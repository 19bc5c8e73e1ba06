package dev.keystamp.spring.internal.advice;

import static dev.keystamp.spring.internal.tx.Waiting.BLOCKING;
import static dev.keystamp.spring.internal.tx.Waiting.NON_BLOCKING;

import dev.keystamp.spring.internal.tx.JoinedTransaction;
import dev.keystamp.spring.internal.tx.ThreadTransactions;
import dev.keystamp.spring.internal.tx.Waiting;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;
import org.springframework.core.ResolvableType;

/**
 * A method that returns a future. Such a method often needs its caller's thread-locals, so the
 * cache is read on the caller's thread, unless that is an event loop or might wait for another's
 * load.
 */
final class FutureReturn implements ReturnKind {
  @Override
  public Class<?> valueType(Method method) {
    return ResolvableType.forMethodReturnType(method).getGeneric().toClass();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets it.
  public Object run(PlannedCall plan) {
    JoinedTransaction transaction = ThreadTransactions.current();
    boolean mustNotWait = plan.loadsOnce() || (REACTOR && ReactiveReturn.isOnEventLoop());
    Waiting waiting = transaction == null && mustNotWait ? NON_BLOCKING : BLOCKING;
    CachedCall call = new CachedCall(plan, transaction);
    call.leavesThread();
    return call.begin(() -> futureOf(plan.proceed()).join(), waiting)
        .thenCompose(runs -> runs ? invoke(plan, call, waiting) : call.answer(waiting))
        .exceptionallyCompose(
            failure -> CompletableFuture.failedFuture(ReturnKind.original(failure)));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed.
  private static CompletableFuture<@Nullable Object> invoke(
      PlannedCall plan, CachedCall call, Waiting waiting) {
    CompletableFuture<@Nullable Object> result;
    try {
      result = futureOf(plan.proceed(call));
    } catch (ThrowableWrapper failure) {
      return call.failed(failure, waiting);
    }
    // Whoever completes it later is not ours to block.
    Waiting after = result.isDone() ? waiting : NON_BLOCKING;
    return result
        .handle(
            (value, failure) ->
                failure == null
                    ? call.succeeded(value, after)
                    : call.failed(ReturnKind.original(failure), after))
        .thenCompose(ending -> ending);
  }

  @SuppressWarnings("unchecked")
  private static CompletableFuture<@Nullable Object> futureOf(@Nullable Object returned) {
    if (returned == null) {
      throw new ThrowableWrapper(
          new IllegalStateException("A cached method returned null in place of a future"));
    }
    return ((CompletionStage<@Nullable Object>) returned).toCompletableFuture();
  }

  @Override
  public @Nullable Object watch(@Nullable Object returned, Supplier<@Nullable CachedCall> call) {
    CachedCall running = call.get();
    if (running != null
        && returned instanceof CompletableFuture<?> future
        && future.isDone()
        && !future.isCompletedExceptionally()) {
      Waiting.join(running.returnedInside(ThreadTransactions.current(), future.join(), BLOCKING));
    }
    return returned;
  }
}
