package dev.keystamp.spring;

import dev.keystamp.internal.engine.load.CacheAside.Ticket;
import dev.keystamp.internal.engine.read.Reading;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.springframework.cache.Cache.ValueWrapper;

/**
 * {@code sync=true} for methods that return a future. A miss may have to wait for another JVM's
 * load, which the caller must not, so a thread of this pool waits and then calls the method.
 * Nothing queues, so nested loads cannot deadlock: when all threads are taken, a caller loads for
 * itself under a ticket.
 */
final class FutureLoads {
  static final int MAX_THREADS = 256;

  private final Executor waiters;

  FutureLoads(Executor threads) {
    Semaphore places = new Semaphore(MAX_THREADS);
    waiters =
        task -> {
          if (!places.tryAcquire()) {
            throw new RejectedExecutionException();
          }
          threads.execute(
              () -> {
                try {
                  task.run();
                } finally {
                  places.release();
                }
              });
        };
  }

  @SuppressWarnings("unchecked")
  <T> CompletableFuture<T> get(Entries entries, Object key, Supplier<CompletableFuture<T>> loader) {
    Reading<Object> reading = entries.read(key);
    ValueWrapper found = Entries.found(reading);
    if (found != null && entries.satisfies(reading)) {
      return (CompletableFuture<T>) CompletableFuture.completedFuture(found.get());
    }
    try {
      return (CompletableFuture<T>)
          CompletableFuture.supplyAsync(
              () -> entries.complete(key, reading, () -> loader.get().join()), waiters);
    } catch (RejectedExecutionException e) {
      Ticket<Object, Object> ticket = entries.ticket(key, reading);
      ValueWrapper present = found != null ? found : Entries.found(ticket.value());
      if (present != null) {
        return (CompletableFuture<T>) CompletableFuture.completedFuture(present.get());
      }
      entries.countHandle();
      return loader
          .get()
          .thenApply(
              value -> {
                entries.fill(ticket, value);
                return value;
              });
    }
  }
}
