package dev.keystamp.internal.engine.write;

import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Reply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key on its way through the engine: read, decide, writer, expiry, commit. */
public final class Step<K, V> {

  /** What has been decided. */
  public enum Plan {
    NOTHING,
    /** Nothing changes, but the entry was read. */
    ACCESS,
    STORE,
    REMOVE,
    /** A load's result is stored; without one, the entry goes or its absence is remembered. */
    FILL
  }

  public final Intent<K, V> intent;
  public final RedisKey redisKey;

  /** Whether it was decided here, on an entry that was read first. If not, Redis decides. */
  boolean decided;

  /** The lease that keeps that entry as it was read; without one, its version has to. */
  public Leases.@Nullable Lease lease;

  /** The entry on which it was decided. */
  public @Nullable Envelope prior;

  /** The version of an entry that counts as absent, because it cannot be decoded. */
  public long ignoredVersion;

  /** For a fill without a lease of its own: a shared token, or the time at which the load began. */
  public long fillStamp;

  public boolean fillsSince;

  /** Whether a fill gets the life of an update, and not that of a new entry. */
  public boolean fillsOver;

  Plan plan;
  public @Nullable V value;
  public Encoded encoded = Encoded.NOTHING;
  @Nullable V old;
  @Nullable Object result;
  boolean wroteThrough;

  /** Whether the value's life is over at once. */
  boolean stillborn;

  public @Nullable Reply reply;
  public @Nullable Outcome<V> outcome;
  @Nullable RuntimeException failure;

  public Step(Intent<K, V> intent, RedisKey redisKey) {
    this.intent = intent;
    this.redisKey = redisKey;
    this.value = intent.value;
    this.plan = intent.value == null ? Plan.REMOVE : Plan.STORE;
  }

  boolean finished() {
    return outcome != null || failure != null;
  }

  boolean changes() {
    return plan == Plan.STORE || plan == Plan.REMOVE;
  }

  public static <K, V> void throwFirstFailure(List<Step<K, V>> steps) {
    for (Step<K, V> step : steps) {
      if (step.failure != null) {
        throw step.failure;
      }
    }
  }

  /** Gives the step up. Its lease is still released. */
  void fail(RuntimeException cause) {
    failure = cause;
    plan = Plan.NOTHING;
  }
}
