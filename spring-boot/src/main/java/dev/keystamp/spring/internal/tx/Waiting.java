package dev.keystamp.spring.internal.tx;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.keystamp.spi.ManagerAccess;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whether a step may block its thread. This lets one sequence of steps serve every method. */
public enum Waiting {
  /** Each future is complete when it is returned, so all steps run on the caller's thread. */
  BLOCKING,
  NON_BLOCKING;

  private static final CompletableFuture<?> DONE = completedFuture(true);

  /** Makes a call in whichever of its two forms suits. */
  public <T extends @Nullable Object> CompletableFuture<T> call(
      ManagerAccess manager, Supplier<T> blocking, Supplier<CompletionStage<T>> nonBlocking) {
    try {
      if (this == BLOCKING) {
        return completedFuture(blocking.get());
      }
      CompletableFuture<T> pending = nonBlocking.get().toCompletableFuture();
      // The application's code follows, and must not run on a thread that reads from Redis.
      return pending.isDone()
          ? pending
          : pending.whenCompleteAsync((value, failure) -> {}, manager.executor());
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Makes a call that has only a blocking form. */
  public <T extends @Nullable Object> CompletableFuture<T> call(
      ManagerAccess manager, Supplier<T> blocking) {
    return call(
        manager, blocking, () -> CompletableFuture.supplyAsync(blocking, manager.executor()));
  }

  /** Like {@link #call(ManagerAccess, Supplier, Supplier)}, with no result. */
  CompletableFuture<?> run(
      ManagerAccess manager, Runnable blocking, Supplier<CompletionStage<Void>> nonBlocking) {
    return call(
        manager,
        () -> {
          blocking.run();
          return true;
        },
        () -> nonBlocking.get().thenApply(ignored -> true));
  }

  /** A step with nothing to wait for. */
  public static CompletableFuture<?> done() {
    return DONE;
  }

  /** The result of a step, whose unchecked failure is thrown as it is. */
  public static <T extends @Nullable Object> T join(CompletableFuture<T> step) {
    try {
      return step.join();
    } catch (CompletionException e) {
      throw causeOf(e);
    }
  }

  /** The exception that a step failed with. An error is thrown. */
  public static RuntimeException causeOf(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof Error error) {
      throw error;
    }
    return cause instanceof RuntimeException unchecked ? unchecked : new CompletionException(cause);
  }
}
