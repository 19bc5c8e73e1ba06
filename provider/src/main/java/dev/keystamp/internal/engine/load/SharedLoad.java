package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A load that runs in this JVM under one token, for all its callers that meet that token. */
final class SharedLoad {
  /** How the load ended. */
  sealed interface LoadResult {}

  /** It found this value or, with null, that there is no such row. */
  record RowLoaded(@Nullable Payload value) implements LoadResult {}

  record LoadFailed(Throwable failure) implements LoadResult {}

  /** There is nothing to share. */
  enum Nothing implements LoadResult {
    /** The caller gave its turn up. */
    ABANDONED,
    /** No copies can be made of the result, and the next load's would be no better. */
    NOT_ENCODABLE
  }

  /** The thread that loads, if that is known. */
  private final @Nullable Thread owner;

  /** Whether the load reads a transaction's snapshot, which may be older than the token. */
  final boolean ofSnapshot;

  final CompletableFuture<LoadResult> result = new CompletableFuture<>();

  /** Completes after the result, with whether Redis took it for current. */
  final CompletableFuture<Boolean> confirmed = new CompletableFuture<>();

  SharedLoad(@Nullable Thread owner, boolean ofSnapshot) {
    this.owner = owner;
    this.ofSnapshot = ofSnapshot;
  }

  /**
   * Its loader may ask for the same key. After the result, a pooled thread serves other callers.
   */
  boolean runsOnThisThread() {
    return owner == Thread.currentThread() && !result.isDone();
  }

  void finish(LoadResult outcome, CompletableFuture<Boolean> stored) {
    result.complete(outcome);
    CompletableFuture<?> unused = stored.thenAccept(confirmed::complete);
  }
}
