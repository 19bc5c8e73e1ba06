package dev.keystamp.internal.engine.tx;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.scan.Sweeper;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.ClearOps.Clear;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.HoldOps.EndHold;
import dev.keystamp.internal.store.op.HoldOps.Hold;
import dev.keystamp.internal.store.op.HoldOps.HoldAll;
import dev.keystamp.internal.store.op.HoldOps.LastChange;
import dev.keystamp.internal.store.op.LoadOps.FillSince;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.TouchOps.Ping;
import dev.keystamp.internal.store.op.TouchOps.Touch;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Caching for a framework whose reads and writes run in database transactions. Such a reader's
 * snapshot is older than its miss, so a fill names the moment at which the transaction began, and
 * the journal says whether the key has changed since. A writer holds the key empty until it
 * completes.
 *
 * <p>Moments are {@link System#nanoTime} values, and times are microseconds of Redis's clock. No
 * write throws when Redis fails: fills are dropped, and the rest is remembered.
 */
public final class Transactions<K, V> {
  private final Store store;
  private final Gateway gateway;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final Statistics statistics;
  private final Sweeper sweeper;

  public Transactions(
      Store store,
      Gateway gateway,
      EntryCodec<K, V> codec,
      Expiry expiry,
      Statistics statistics,
      Sweeper sweeper) {
    this.store = store;
    this.gateway = gateway;
    this.codec = codec;
    this.expiry = expiry;
    this.statistics = statistics;
    this.sweeper = sweeper;
  }

  /**
   * Starts the journal and reads the servers' clocks. Only later transactions can fill.
   *
   * @throws RedisAccessException for any failure but an outage
   */
  public void open() {
    for (Reply reply : gateway.writeAll(Ping::new)) {
      RedisAccessException failure = reply.failure();
      if (failure != null && !(failure instanceof RedisUnavailableException)) {
        throw failure;
      }
    }
  }

  /** Whether a hit was stored before that moment, and so is no newer than a later snapshot. */
  public boolean predates(Reading<V> hit, long nanos) {
    return hit.version() < hit.redisKey().partition().clock().atLeast(nanos);
  }

  /** Makes way for a fill if a miss was due to an entry that cannot be decoded here. */
  public void discardUndecodable(Reading<V> miss) {
    if (miss.result() == Reading.Result.MISS && miss.version() != 0) {
      gateway.write(new Touch(miss.redisKey(), miss.version(), 0));
    }
  }

  /** Stores a value if nobody has changed or held its key since that moment. */
  public boolean fill(K key, V value, long beganNanos, boolean overwrite) {
    RedisKey redisKey = codec.keyOf(key);
    return fill(redisKey, value, timeAt(redisKey.partition(), beganNanos), overwrite);
  }

  private boolean fill(RedisKey redisKey, V value, long since, boolean overwrite) {
    Reply reply = gateway.write(new FillSince(redisKey, contentOf(value), since, overwrite, false));
    if (reply.status() == Reply.Status.REFUSED) {
      statistics.observer().refusedFill();
    }
    return reply.applied();
  }

  /** A time that a cache on one clock had reached at that moment; 0 if Redis never answered. */
  public long timeAt(long nanos) {
    return timeAt(store.partitions().get(0), nanos);
  }

  private long timeAt(Partition partition, long nanos) {
    if (!partition.clock().recent(System.nanoTime())) {
      gateway.write(new Ping(partition));
    }
    return partition.clock().atLeast(nanos);
  }

  /**
   * Asks the journal for the latest time at which a key can have changed, and stores the answer
   * under that key until it changes again. There is none while the key is held or Redis is away.
   */
  public OptionalLong recordLastChange(K key, LongFunction<V> asValue) {
    RedisKey redisKey = codec.keyOf(key);
    Reply reply = gateway.write(new LastChange(redisKey));
    // A time to come is the deadline of a hold that Redis has lost, or that it cannot rule out.
    if (!reply.applied() || reply.stamp() > reply.receipt().now()) {
      return OptionalLong.empty();
    }
    fill(redisKey, asValue.apply(reply.stamp()), reply.stamp() + 1, false);
    return OptionalLong.of(reply.stamp());
  }

  /** Removes an entry and keeps its key empty for at most this long. Returns the hold's token. */
  public long hold(K key, Duration limit) {
    return gateway.write(new Hold(codec.keyOf(key), limit.toMillis())).stamp();
  }

  /**
   * Ends a hold, also if the value cannot be encoded. The value is stored only if no other writer
   * came near the key meanwhile. An unknown token, such as 0, removes the entry and ends no hold.
   */
  public boolean release(K key, long token, @Nullable V value) {
    RedisKey redisKey = codec.keyOf(key);
    Content content = Content.NONE;
    Reply reply;
    try {
      if (value != null) {
        content = contentOf(value);
      }
    } finally {
      reply = gateway.write(new EndHold(redisKey, content, token));
    }
    return value != null && reply.applied();
  }

  /** Removes all entries. Holds stay. */
  public void clear() {
    gateway.writeAll(partition -> new Clear(partition, false));
    sweeper.request();
  }

  /** Clears the cache and keeps it empty for at most this long. Returns the hold's token. */
  public long holdAll(Duration limit) {
    long token = ThreadLocalRandom.current().nextLong();
    holdAll(token, limit.toMillis());
    return token;
  }

  /** Ends a hold on the whole cache, and clears it again. */
  public void releaseAll(long token) {
    holdAll(token, 0);
  }

  private void holdAll(long token, long millis) {
    gateway.writeAll(partition -> new HoldAll(partition, token, millis));
    sweeper.request();
  }

  private Content contentOf(V value) {
    Encoded encoded = codec.encode(value);
    long life = expiry.ofLoad(expiry.creation());
    return encoded.content(expiry.kept(life));
  }
}
