package dev.keystamp.hibernate.internal;

import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.hibernate.cache.CacheException;

/** Turns Keystamp's exceptions, as for a wrong password, into the one that Hibernate expects. */
final class Failures {
  private Failures() {}

  static <T> T get(Supplier<T> call) {
    try {
      return call.get();
    } catch (javax.cache.CacheException e) {
      throw new CacheException(e.getMessage(), e);
    }
  }

  static void run(Runnable call) {
    try {
      call.run();
    } catch (javax.cache.CacheException e) {
      throw new CacheException(e.getMessage(), e);
    }
  }

  static <T> T await(CompletionStage<T> call) {
    try {
      return call.toCompletableFuture().join();
    } catch (CompletionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new CacheException(cause.getMessage(), cause);
    }
  }
}
