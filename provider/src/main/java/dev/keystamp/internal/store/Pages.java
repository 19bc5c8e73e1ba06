package dev.keystamp.internal.store;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Walks over keys in bounded steps, on all nodes at once. A key that is there throughout comes at
 * least once, also across a failover, a restart or a slot's move. One thread uses it at a time.
 */
public final class Pages {
  private final Transport transport;
  private List<? extends Cursor> open;
  private @Nullable RedisAccessException away;

  private Pages(
      Transport transport, List<? extends Cursor> cursors, @Nullable RedisAccessException away) {
    this.transport = transport;
    this.open = cursors;
    this.away = away;
  }

  /** Makes the cursors, unless Redis has never answered and the partitions are unknown. */
  static Pages of(
      Transport transport, List<Partition> partitions, Supplier<List<? extends Cursor>> cursors) {
    RedisAccessException away = partitions.isEmpty() ? null : partitions.get(0).away();
    return new Pages(transport, away == null ? cursors.get() : List.of(), away);
  }

  /** Whether the walk has reached its end. */
  public boolean finished() {
    return open.isEmpty() && away == null;
  }

  /** Takes one step, which may find nothing. If a node fails, it throws and can be tried again. */
  public List<RedisKey> next() {
    return next(
        failure -> {
          throw failure;
        });
  }

  /** Takes one step, which may find nothing. A node that fails is reported and left out. */
  public List<RedisKey> next(Consumer<? super RedisAccessException> onFailure) {
    if (away != null) {
      onFailure.accept(away);
      away = null;
    }
    List<Call<?, ?>> calls = new ArrayList<>();
    open.forEach(cursor -> calls.addAll(cursor.prepare()));
    transport.run(calls);
    List<Cursor> answered = new ArrayList<>();
    for (Cursor cursor : open) {
      RedisAccessException failure = cursor.failure();
      if (failure == null) {
        answered.add(cursor);
      } else {
        onFailure.accept(failure);
      }
    }
    List<RedisKey> page = new ArrayList<>();
    List<Cursor> unfinished = new ArrayList<>();
    answered.forEach(cursor -> unfinished.addAll(cursor.advance(page)));
    open = unfinished;
    return page;
  }
}
