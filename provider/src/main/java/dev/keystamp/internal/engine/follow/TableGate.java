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
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The gate of a cache whose keys are the names of tables. Each table is followed by itself from the
 * first time that it is asked for, so one that cannot be followed holds up no other.
 */
final class TableGate implements Gate {
  private final FeedWatch watch;
  private final Function<RedisKey, Bound> follow;
  private final Map<RedisKey, Bound> tables = new ConcurrentHashMap<>();

  TableGate(
      FeedWatch watch, Function<Dependency, FollowedCache> cache, KeyCodec keys, Duration maxLag) {
    this.watch = watch;
    this.follow =
        key -> {
          String table = tableOf(key, keys);
          Dependency dependency =
              new Dependency(table, Dependency.Effect.ONE_KEY, table, List.of());
          return watch.add(cache.apply(dependency), maxLag, Set.of());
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
    return tables.computeIfAbsent(key, follow).holds(nanos);
  }

  @Override
  public boolean keeps(RedisKey key, List<byte[]> indexKeys) {
    return true;
  }

  @Override
  public void close() {
    tables.values().forEach(watch::remove);
  }
}
