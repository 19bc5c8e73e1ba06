package dev.keystamp.internal.engine;

import dev.keystamp.Index;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import dev.keystamp.internal.engine.follow.InvalidationTarget;
import dev.keystamp.spi.follow.FollowedCache;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import javax.cache.expiry.EternalExpiryPolicy;

/** Invalidates for the follower through an engine of its own, so by the rules of the API. */
record EngineTarget(CacheEngine<Object, Object> engine) implements InvalidationTarget {
  static InvalidationTarget open(ManagerRuntime runtime, FollowedCache cache) {
    String again = cache.againAfter().isZero() ? "none" : cache.againAfter().toMillis() + "ms";
    Map<String, String> settings =
        Map.of(
            "near.max-entries",
            "0",
            "near.max-bytes",
            "0",
            "on-outage",
            "throw",
            "invalidate-again-after",
            again);
    return new EngineTarget(
        new CacheEngine<>(
            runtime,
            new CacheDefinition<>(
                cache.name(),
                Object.class,
                Object.class,
                runtime.settings().cache(cache.name(), settings),
                List.of(),
                new EternalExpiryPolicy(),
                null,
                null,
                cache.oneClock() ? Purpose.TRANSACTIONS_ON_ONE_CLOCK : Purpose.FOLLOWER),
            OptionalInt.of(0)));
  }

  @Override
  public void invalidate(List<Object> keys) {
    engine.removals().invalidate(keys);
  }

  @Override
  public void invalidate(Index<Object, Object> index, Object indexKey) {
    engine.groups().removeAll(index, indexKey);
  }

  @Override
  public void clear() {
    engine.removals().clear();
  }

  @Override
  public void close() {
    engine.close();
  }
}
