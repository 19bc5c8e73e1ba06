package dev.keystamp.internal.engine.load;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.event.ReportedWrites;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.WriteOps;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares a share of the hits with their source. A difference alone proves nothing:
 *
 * <ol>
 *   <li>A writer commits.
 *   <li>The hit is loaded again, and differs.
 *   <li>The writer invalidates the entry.
 * </ol>
 *
 * So it counts only if the very same version is still there a {@code lease.time} later.
 */
public final class Verifier<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(Verifier.class);
  private static final int MAX_SUSPECTS = 10_000;

  private final CacheDefinition<K, V> definition;
  private final Gateway gateway;
  private final ReportedWrites writes;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Scheduler scheduler;
  private final double share;
  private final Set<RedisKey> suspects = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public Verifier(
      CacheDefinition<K, V> definition,
      Gateway gateway,
      ReportedWrites writes,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Scheduler scheduler) {
    this.definition = definition;
    this.gateway = gateway;
    this.writes = writes;
    this.codec = codec;
    this.statistics = statistics;
    this.scheduler = scheduler;
    this.share = definition.settings().verify();
  }

  boolean isOn() {
    return share > 0;
  }

  /** Whether this hit is one of the share. */
  boolean picks(Reading<V> hit) {
    return share > 0
        && ThreadLocalRandom.current().nextDouble() < share
        && !suspects.contains(hit.redisKey());
  }

  /**
   * Compares the two values as they are now, and returns what draws the conclusion.
   *
   * @param same the integration's own comparison, if it has one
   */
  Runnable compare(
      Reading<V> hit,
      @Nullable V loaded,
      @Nullable BiPredicate<? super V, ? super V> same,
      Object loader) {
    V cached = requireNonNull(hit.value());
    boolean agree;
    try {
      agree = loaded != null && (same != null ? same.test(cached, loaded) : same(cached, loaded));
    } catch (RuntimeException e) {
      LOG.debug("Cache '{}' could not compare an entry with its source", definition.name(), e);
      return () -> {};
    }
    RedisKey redisKey = hit.redisKey();
    long version = hit.version();
    return agree
        ? () -> statistics.observer().verified(false)
        : () -> suspect(redisKey, version, loader);
  }

  /** The loaded value goes through the codec first, as the cached one has. */
  private boolean same(V cached, V loaded) {
    V stored = requireNonNull(codec.decode(codec.encode(loaded).payload()));
    return ValueCodec.sameContent(cached, stored);
  }

  private void suspect(RedisKey redisKey, long version, Object loader) {
    if (suspects.size() < MAX_SUSPECTS && suspects.add(redisKey)) {
      scheduler.after(
          definition.settings().lease(),
          Lane.LOADS,
          () -> {
            suspects.remove(redisKey);
            if (!closed) {
              conclude(redisKey, version, loader);
            }
          });
    }
  }

  private void conclude(RedisKey redisKey, long version, Object loader) {
    Envelope entry = gateway.read(new Read(redisKey, 0, Life.KEEP)).envelope();
    if (entry == null || entry.version() != version) {
      statistics.observer().verified(false);
      return;
    }
    Op eviction =
        new WriteIf(
            redisKey, Content.NONE, WriteOps.Condition.VERSION, version, writes.wantOldValues());
    RuntimeException broken =
        writes.write(List.of(eviction), replies -> report(replies.get(0).applied(), loader));
    if (broken != null) {
      throw broken;
    }
  }

  private void report(boolean differed, Object loader) {
    if (differed) {
      LOG.warn(
          "Cache '{}' held an entry that differs from what {} loads, and has evicted it. Some change of the source does not invalidate it.",
          definition.name(),
          nameOf(loader));
    }
    statistics.observer().verified(differed);
  }

  /** An object's own text might show the values that it has captured. */
  private static String nameOf(Object loader) {
    return loader instanceof String || loader instanceof Method
        ? loader.toString()
        : loader.getClass().getName().replaceFirst("(.*)\\$\\$Lambda.*", "a lambda in $1");
  }

  void close() {
    closed = true;
  }
}
