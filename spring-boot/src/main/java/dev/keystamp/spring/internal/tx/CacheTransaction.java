package dev.keystamp.spring.internal.tx;

import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.Transaction;
import dev.keystamp.spi.Transaction.Outcome;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** The engine's transactions for one piece of work: one for each manager that the work uses. */
final class CacheTransaction {
  private final Map<ManagerAccess, Transaction> byManager = new ConcurrentHashMap<>(2);
  private final OptionalLong startNanos;
  private final boolean writes;

  CacheTransaction(OptionalLong startNanos, boolean writes) {
    this.startNanos = startNanos;
    this.writes = writes;
  }

  /** For changes whose work begins now. */
  static CacheTransaction fromNow() {
    return new CacheTransaction(OptionalLong.of(System.nanoTime()), true);
  }

  CacheView<Object, Object> view(ManagedCache cache) {
    return cache.access().in(byManager.computeIfAbsent(cache.manager(), this::begin));
  }

  private Transaction begin(ManagerAccess manager) {
    Transaction transaction =
        startNanos.isPresent() ? manager.begin(startNanos.getAsLong()) : manager.beginUnknown();
    if (writes) {
      transaction.noteWrite();
    }
    return transaction;
  }

  CacheTransaction note(List<Change> changes) {
    changes.forEach(change -> change.applyTo(view(change.cache())));
    return this;
  }

  void rolledBackToSavepoint() {
    byManager.values().forEach(Transaction::rolledBackToSavepoint);
  }

  CompletableFuture<?> prepare(Waiting waiting) {
    return each((manager, one) -> waiting.run(manager, one::prepare, one::prepareAsync));
  }

  CompletableFuture<?> complete(Outcome outcome, Waiting waiting) {
    return each(
        (manager, one) ->
            waiting.run(manager, () -> one.complete(outcome), () -> one.completeAsync(outcome)));
  }

  private CompletableFuture<?> each(
      BiFunction<ManagerAccess, Transaction, CompletableFuture<?>> step) {
    return CompletableFuture.allOf(
        byManager.entrySet().stream()
            .map(entry -> step.apply(entry.getKey(), entry.getValue()))
            .toArray(CompletableFuture<?>[]::new));
  }
}
