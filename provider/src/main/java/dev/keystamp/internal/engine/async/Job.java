package dev.keystamp.internal.engine.async;

import dev.keystamp.internal.engine.async.CallOrder.Access;
import dev.keystamp.internal.store.layout.Bytes;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One asynchronous call. Its work leaves a result here, and running the job completes its stage.
 */
final class Job<T extends @Nullable Object> implements Runnable {
  /** What a call may have to wait for. Each kind has its own threads and its own bound. */
  enum JobKind {
    /** Only Redis. */
    READ("reads"),
    /** Also near caches, and other callers' locks. */
    WRITE("writes"),
    /** A loader. */
    LOAD("loads"),
    /** A writer, processor or listener. */
    HOOKED("writes");

    final String plural;

    JobKind(String plural) {
      this.plural = plural;
    }
  }

  final JobKind kind;
  final Access access;
  final Set<Bytes> keys;
  final CompletableFuture<T> stage;
  final boolean bringsValues;

  /** The size of its keys and values. */
  final long bytes;

  /** These four belong to its queue, whose monitor guards them. */
  long acceptedAt;

  CallOrder.@Nullable CallTurn turn;
  @Nullable Thread thread;
  volatile boolean finished;

  /** It has been failed, but keeps its place in the order, so that the calls around it do. */
  volatile boolean abandoned;

  /** Work that is left for a thread of its own. */
  @Nullable Supplier<T> rest;

  private @Nullable Runnable completion;

  Job(JobKind kind, Access access, Set<Bytes> keys, long valueBytes, CompletableFuture<T> stage) {
    this.kind = kind;
    this.access = access;
    this.keys = keys;
    this.stage = stage;
    this.bringsValues = valueBytes > 0;
    long size = valueBytes;
    for (Bytes key : keys) {
      size += key.array().length;
    }
    this.bytes = size;
  }

  void succeed(T result) {
    completion = () -> stage.complete(result);
  }

  void fail(Throwable e) {
    Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
    completion = () -> stage.completeExceptionally(cause);
  }

  /** A stage that its caller has cancelled is done while the call is still to run. */
  boolean settled() {
    return stage.isDone() && (finished || abandoned);
  }

  /** Does nothing if the work has handed the stage on to another job. */
  @Override
  public void run() {
    if (completion != null && !abandoned) {
      completion.run();
    }
  }
}
