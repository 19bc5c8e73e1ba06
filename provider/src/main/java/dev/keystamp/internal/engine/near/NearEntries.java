package dev.keystamp.internal.engine.near;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.RedisKey;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a near cache holds. Hits take no lock. An invalidation may overtake the reply to
 * a read, so an entry is admitted only if none of its names has been dropped since its ticket.
 * Dropping a partition hides its entries at once, and {@link #purge} frees their memory.
 */
public final class NearEntries<V> extends InvalidationClock {
  private static final int OVERHEAD_BYTES = 320;
  private static final int EXACT_REPORTS = 16;
  private static final long REPORT_NANOS = 100_000_000;

  /** One entry. */
  public static final class Held<V> {
    final Object key;
    public final RedisKey redisKey;
    public final Envelope envelope;

    /** The decoded value, unless each hit has to decode its own. */
    public final @Nullable V value;

    /** Whether callers get that very object, and not a copy of it. */
    public final boolean shared;

    final NearMembership membership;
    final long ticket;

    /** These two repeat what other objects hold, since each further one may cost a cache miss. */
    public final long version;

    private final int partition;

    /** How often and when Caffeine heard of a hit. Races only make it miss one. */
    private int reports;

    private long reportedAt;
    volatile long expiresAt;
    volatile long accessedAt;
    volatile boolean touchQueued;

    Held(
        Object key,
        RedisKey redisKey,
        Envelope envelope,
        @Nullable V value,
        boolean shared,
        NearMembership membership,
        long ticket) {
      this.key = key;
      this.redisKey = redisKey;
      this.envelope = envelope;
      this.value = value;
      this.shared = shared;
      this.version = envelope.version();
      this.partition = redisKey.partition().number();
      this.membership = membership;
      this.ticket = ticket;
    }

    /** A value may be held twice: as stored, and decoded, which may be far larger. */
    private long bytes() {
      byte[] stored = envelope.bytes();
      int at = envelope.payloadAt();
      return OVERHEAD_BYTES * (1L + envelope.indexKeys().size())
          + 2L * redisKey.bytes().array().length
          + stored.length
          + (value == null ? 0 : ValueCodec.plainLength(stored, at, stored.length - at));
    }

    private List<Bytes> names() {
      return namesOf(redisKey, envelope);
    }
  }

  private final Cache<Object, Held<V>> entries;
  private final Policy<Object, Held<V>> quietly;

  /** Sets of one are immutable. Larger ones are only touched inside the map's compute methods. */
  private final Map<Bytes, Set<Held<V>>> byName = new ConcurrentHashMap<>();

  private final Runnable onLitter;
  private volatile boolean littered;

  /** Takes what is to be told when {@link #purge} has work. */
  NearEntries(long maxEntries, long maxBytes, Runnable onLitter) {
    this.onLitter = onLitter;
    Caffeine<Object, Held<V>> builder =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .<Object, Held<V>>removalListener((key, held, cause) -> forget(held));
    // With both bounds, no entry weighs less than its share, so their number is bounded too.
    long share = Math.min(Integer.MAX_VALUE, maxBytes / maxEntries);
    entries =
        maxBytes == 0
            ? builder.maximumSize(maxEntries).build()
            : builder
                .maximumWeight(share > 0 ? share * maxEntries : maxBytes)
                .<Object, Held<V>>weigher(
                    (key, held) -> (int) Math.min(Integer.MAX_VALUE, Math.max(share, held.bytes())))
                .build();
    quietly = entries.policy();
  }

  @Override
  long advance() {
    long ticket = super.advance();
    littered = true;
    onLitter.run();
    return ticket;
  }

  @Nullable Held<V> get(Object key) {
    return current(quietly.getIfPresentQuietly(key));
  }

  /** Counts a hit for eviction. That costs more than the hit, so a hot entry reports only some. */
  void noteHit(Held<V> held, long now) {
    if (held.reports < EXACT_REPORTS || now - held.reportedAt > REPORT_NANOS) {
      held.reports = Math.min(held.reports + 1, EXACT_REPORTS);
      held.reportedAt = now;
      var unused = entries.getIfPresent(held.key);
    }
  }

  /** The entry that has this unique index key. */
  @Nullable Held<V> owner(Bytes indexKey) {
    Set<Held<V>> owners = byName.get(indexKey);
    if (owners == null || owners instanceof HashSet) {
      return null;
    }
    Held<V> named = owners.iterator().next();
    return named.equals(get(named.key)) ? named : null;
  }

  private @Nullable Held<V> current(@Nullable Held<V> held) {
    return held != null && !droppedSince(held.ticket, held.partition) ? held : null;
  }

  synchronized void admit(Held<V> held) {
    List<Bytes> names = held.names();
    if (droppedSince(held.ticket, names)) {
      return;
    }
    for (Bytes name : names) {
      byName.merge(
          name,
          Set.of(held),
          (others, one) -> {
            Set<Held<V>> all = others instanceof HashSet ? others : new HashSet<>(others);
            all.add(held);
            return all;
          });
    }
    entries.put(held.key, held);
  }

  /** Drops the entries that have this name, and those on their way in. */
  @Override
  public synchronized void drop(Bytes name) {
    super.drop(name);
    Set<Held<V>> named = byName.remove(name);
    if (named != null) {
      named.forEach(this::remove);
    }
  }

  void remove(Held<V> held) {
    entries.asMap().remove(held.key, held);
  }

  /** Frees the entries of ended terms, if any may be left. */
  void purge(Predicate<Held<V>> usable) {
    if (littered) {
      littered = false;
      entries.asMap().values().removeIf(held -> current(held) == null || !usable.test(held));
    }
  }

  public long size() {
    entries.cleanUp();
    return entries.estimatedSize();
  }

  private void forget(@Nullable Held<V> held) {
    if (held == null) {
      return;
    }
    for (Bytes name : held.names()) {
      byName.computeIfPresent(
          name,
          (same, named) -> {
            if (!(named instanceof HashSet)) {
              return named.contains(held) ? null : named;
            }
            named.remove(held);
            return named.size() == 1 ? Set.copyOf(named) : named;
          });
    }
  }
}
