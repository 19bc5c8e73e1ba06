package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inBackground;
import static dev.keystamp.contract.Threads.resultOf;

import dev.keystamp.testkit.Await;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Holds a loader, processor or writer in the middle of its work. */
final class Gate {
  private final CompletableFuture<Void> reached = new CompletableFuture<>();
  private final CompletableFuture<Void> opened = new CompletableFuture<>();

  /** Waits until the gate opens, and then returns the value. */
  <T> T pass(T value) {
    reached.complete(null);
    resultOf(opened);
    return value;
  }

  /** Starts a call in the background, and returns once it stands at the gate. */
  <T> Future<T> hold(Callable<T> call) {
    Future<T> result = inBackground(call);
    Await.until("a call to reach the gate", () -> reached.isDone() || result.isDone());
    if (!reached.isDone()) {
      throw new AssertionError("The call returned " + resultOf(result) + " before the gate");
    }
    return result;
  }

  void awaitArrival() {
    resultOf(reached);
  }

  void open() {
    opened.complete(null);
  }

  /** Opens the gate, and returns the result of the call that it held. */
  <T> T finish(Future<T> held) {
    open();
    return resultOf(held);
  }
}
