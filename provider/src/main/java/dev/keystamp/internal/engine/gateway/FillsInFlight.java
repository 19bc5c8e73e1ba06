package dev.keystamp.internal.engine.gateway;

import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The fills that have left this JVM without being awaited. A call on such a key waits for Redis's
 * answer first, so that it finds the entry. It cannot be given the value instead, since another
 * JVM's write may have voided the fill.
 *
 * <p>The list is the JVM's, because two of its managers may have the same cache open.
 */
public final class FillsInFlight {
  private static final Map<Bytes, CompletableFuture<?>> BY_KEY = new ConcurrentHashMap<>();

  private final Store store;

  public FillsInFlight(Store store) {
    this.store = store;
  }

  /** Notes a fill until the future completes. */
  public void add(RedisKey redisKey, CompletableFuture<?> answered) {
    BY_KEY.put(redisKey.bytes(), answered);
    CompletableFuture<?> unused = answered.thenRun(() -> BY_KEY.remove(redisKey.bytes(), answered));
  }

  /** What a call on this key has to wait for, if anything. It never fails. */
  public @Nullable CompletableFuture<?> settled(RedisKey redisKey) {
    return BY_KEY.isEmpty() ? null : BY_KEY.get(redisKey.bytes());
  }

  /** The same for a call that cannot name its keys. */
  public @Nullable CompletableFuture<?> allSettled() {
    if (BY_KEY.isEmpty()) {
      return null;
    }
    List<Partition> partitions = store.partitions();
    CompletableFuture<?>[] fills =
        BY_KEY.entrySet().stream()
            .filter(
                fill -> partitions.stream().anyMatch(its -> its.holdsEntry(fill.getKey().array())))
            .map(Map.Entry::getValue)
            .toArray(CompletableFuture<?>[]::new);
    return fills.length == 0 ? null : CompletableFuture.allOf(fills);
  }

  public void await(RedisKey redisKey) {
    await(settled(redisKey));
  }

  /** Waits for the fills of many keys, for one time-out in all. */
  public <T> void await(List<T> items, Function<T, RedisKey> keyOf) {
    if (!BY_KEY.isEmpty()) {
      await(
          CompletableFuture.allOf(
              items.stream()
                  .map(keyOf)
                  .map(this::settled)
                  .filter(Objects::nonNull)
                  .toArray(CompletableFuture<?>[]::new)));
    }
  }

  /** Waits for at most one time-out. */
  public void await(@Nullable CompletableFuture<?> settled) {
    if (settled != null) {
      Deadline.after(store.timeout()).await(Deadline.completionOf(settled));
    }
  }
}
