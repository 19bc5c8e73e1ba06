package dev.keystamp.spring.internal.advice;

import static dev.keystamp.spring.internal.tx.Waiting.BLOCKING;
import static dev.keystamp.spring.internal.tx.Waiting.join;

import dev.keystamp.spring.internal.cache.Recording;
import dev.keystamp.spring.internal.tx.Change;
import dev.keystamp.spring.internal.tx.JoinedTransaction;
import dev.keystamp.spring.internal.tx.MethodChanges;
import dev.keystamp.spring.internal.tx.ThreadTransactions;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/**
 * Runs an interceptor that is not ours under a {@link Recording}, so that its loads and changes
 * follow the same rules.
 *
 * @param rehearses whether the interceptor can be run beforehand without the method and with no
 *     effect, which shows the keys to hold
 */
record RecordingInterceptor(MethodInterceptor recorded, Predicate<MethodInvocation> rehearses)
    implements MethodInterceptor {

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    JoinedTransaction transaction = ThreadTransactions.current();
    Recording recording = new Recording(transaction, invocation.getMethod());
    MethodChanges changes = new MethodChanges(transaction);
    Thread caller = Thread.currentThread();
    List<Change> made = new ArrayList<>();
    Supplier<@Nullable Object> method =
        () -> {
          if (Thread.currentThread() == caller) {
            made.addAll(recording.takeChanges());
            join(changes.evictFirst(made.stream().map(Change::asEviction).toList(), BLOCKING));
          }
          return Recording.<@Nullable Object>paused(() -> proceed(invocation));
        };
    try {
      if (rehearses.test(invocation)) {
        join(changes.expect(rehearse(invocation), BLOCKING));
      }
      Object result = recording.<@Nullable Object>of(() -> run(invocation, method));
      made.addAll(recording.takeChanges());
      join(changes.succeeded(made, BLOCKING));
      return result;
    } catch (RuntimeException e) {
      changes.discardValues();
      made.addAll(recording.takeChanges());
      made.addAll(changes.expected());
      join(changes.succeeded(made, BLOCKING));
      throw ReturnKind.original(e);
    }
  }

  private List<Change> rehearse(MethodInvocation invocation) {
    Recording rehearsal = Recording.ofChanges();
    try {
      rehearsal.<@Nullable Object>of(() -> run(invocation, () -> null));
    } catch (ThrowableWrapper ignored) {
      // The key needs what the method has yet to assign, or it fails again afterwards.
    }
    return rehearsal.takeChanges();
  }

  private @Nullable Object run(MethodInvocation invocation, Supplier<@Nullable Object> method) {
    try {
      return recorded.invoke(new Redirected(invocation, method));
    } catch (Throwable e) {
      throw new ThrowableWrapper(e);
    }
  }

  private static @Nullable Object proceed(MethodInvocation invocation) {
    try {
      return ExposeInvocationInterceptor.INSTANCE.invoke(
          invocation instanceof ProxyMethodInvocation resumable
              ? resumable.invocableClone()
              : invocation);
    } catch (Throwable e) {
      throw new ThrowableWrapper(e);
    }
  }

  /** An invocation that proceeds to something else. */
  private record Redirected(MethodInvocation original, Supplier<@Nullable Object> next)
      implements MethodInvocation {
    @Override
    public @Nullable Object proceed() throws Throwable {
      try {
        return next.get();
      } catch (ThrowableWrapper e) {
        throw e.getOriginal();
      }
    }

    @Override
    public Method getMethod() {
      return original.getMethod();
    }

    @Override
    public Object[] getArguments() {
      return original.getArguments();
    }

    @Override
    public @Nullable Object getThis() {
      return original.getThis();
    }

    @Override
    public AccessibleObject getStaticPart() {
      return original.getStaticPart();
    }
  }
}
