package dev.keystamp.internal.transport;

import dev.keystamp.RedisAccessException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One item of a bulk request and, once {@link Transport#run} has returned, what became of it.
 *
 * @param <Q> the item
 * @param <R> its result
 */
public final class Call<Q, R> {
  private final Batcher<Q, R> batcher;
  private final Q item;
  private @Nullable R result;
  private @Nullable RedisAccessException failure;

  /** Pairs an item with the batcher that sends it. */
  public Call(Batcher<Q, R> batcher, Q item) {
    this.batcher = batcher;
    this.item = item;
  }

  public Batcher<Q, R> batcher() {
    return batcher;
  }

  public Q item() {
    return item;
  }

  /** Records what became of the call. Only the transport does that. */
  public void conclude(@Nullable R result, @Nullable RedisAccessException failure) {
    this.result = result;
    this.failure = failure;
  }

  /** Why the call failed, or null if it has a result. */
  public @Nullable RedisAccessException failure() {
    return failure;
  }

  /** Returns the result, or throws the failure. */
  public R result() {
    if (failure != null) {
      throw failure;
    }
    return Objects.requireNonNull(result);
  }
}
