package dev.keystamp.internal.engine.follow;

import dev.keystamp.internal.codec.KeyCodec;
import dev.keystamp.internal.codec.UndecodableException;
import dev.keystamp.internal.engine.gateway.Gate;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.follow.Dependency;
import dev.keystamp.spi.follow.FollowedCache;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The gate of a cache whose keys are the names of tables. Each table is followed by itself from the
 * first time that it is asked for, so one that cannot be followed holds up no other.
 */
final class TableGate implements Gate {
  private final FeedWatch watch;
  private final Function<RedisKey, Optional<LagBound>> follow;
  private final Map<RedisKey, Optional<LagBound>> tables = new ConcurrentHashMap<>();

  TableGate(
      FeedWatch watch,
      Predicate<String> isTable,
      Function<Dependency, FollowedCache> cache,
      KeyCodec keys,
      Duration maxLag) {
    this.watch = watch;
    this.follow =
        key -> {
          String table = tableOf(key, keys);
          if (!isTable.test(table)) {
            return Optional.empty();
          }
          Dependency dependency =
              new Dependency(table, Dependency.Effect.ONE_KEY, table, List.of());
          return Optional.of(watch.add(cache.apply(dependency), maxLag, Set.of()));
        };
  }

  private static String tableOf(RedisKey key, KeyCodec keys) {
    try {
      return keys.decode(key.name()).toString();
    } catch (UndecodableException e) {
      throw new IllegalArgumentException("A key that stands for a table must be its name", e);
    }
  }

  @Override
  public boolean serves(RedisKey key, long nanos) {
    return tables.computeIfAbsent(key, follow).map(bound -> bound.holds(nanos)).orElse(true);
  }

  @Override
  public boolean keeps(RedisKey key, List<byte[]> indexKeys) {
    return true;
  }

  @Override
  public void close() {
    tables.values().forEach(bound -> bound.ifPresent(watch::remove));
  }
}
