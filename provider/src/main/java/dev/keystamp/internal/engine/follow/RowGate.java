package dev.keystamp.internal.engine.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.engine.gateway.Gate;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.layout.Spelling;
import dev.keystamp.spi.follow.Dependency;
import dev.keystamp.spi.follow.Dependency.Effect;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The gate of a cache whose entries are made from rows. */
final class RowGate implements Gate {
  private static final int MOST_PATTERNS = 32;

  private final FeedWatch watch;
  private final LagBound bound;
  private final boolean learnsKeys;
  private final Set<String> indexes;
  private final Set<KeyPattern> seen = ConcurrentHashMap.newKeySet();

  RowGate(FeedWatch watch, FollowedCache cache, Class<?> keyType, Duration maxLag) {
    String declared = KeyTemplate.ofType(keyType);
    boolean keyed = cache.dependencies().stream().anyMatch(each -> each.effect() == Effect.KEY);
    this.watch = watch;
    this.learnsKeys = keyed && declared == null;
    this.indexes =
        cache.dependencies().stream()
            .filter(each -> each.effect() == Effect.GROUP)
            .map(Dependency::target)
            .collect(Collectors.toUnmodifiableSet());
    this.bound =
        watch.add(
            cache,
            maxLag,
            keyed && declared != null
                ? Set.of(new KeyPattern(cache.name(), "", declared))
                : Set.of());
  }

  @Override
  public boolean serves(RedisKey key, long nanos) {
    return bound.holds(nanos);
  }

  @Override
  public boolean keeps(RedisKey key, List<byte[]> indexKeys) {
    boolean keeps = !learnsKeys || covered("", "", key.name());
    for (byte[] indexKey : indexes.isEmpty() ? List.<byte[]>of() : indexKeys) {
      IndexName index = IndexName.of(indexKey);
      if (indexes.contains(index.name())) {
        byte[] value = Arrays.copyOfRange(indexKey, index.keyPrefix().length, indexKey.length);
        keeps &= covered(index.name(), (char) indexKey[0] + ":", Spelling.read(value));
      }
    }
    return keeps;
  }

  /** An index's templates start as its keys do, with the letter for its kind. */
  private boolean covered(String index, String kind, byte[] key) {
    String name = bound.cache.name();
    KeyPattern pattern = new KeyPattern(name, index, kind + KeyTemplate.of(new String(key, UTF_8)));
    if (seen.size() >= MOST_PATTERNS && !seen.contains(pattern)) {
      pattern = new KeyPattern(name, index, kind + KeyTemplate.ANYTHING);
    }
    if (seen.add(pattern)) {
      watch.learn(pattern);
    }
    return watch.covers(pattern);
  }

  @Override
  public void close() {
    watch.remove(bound);
  }
}
