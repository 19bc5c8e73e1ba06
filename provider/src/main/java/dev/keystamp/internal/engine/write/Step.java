package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Reply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key on its way through the engine: read, decide, writer, expiry, commit. */
final class Step<K, V> {

  /** What has been decided. */
  enum Plan {
    NOTHING,
    /** Nothing changes, but the entry was read. */
    ACCESS,
    STORE,
    REMOVE,
    /** What a processor has read through is stored, as a load's result. */
    FILL
  }

  final Intent<K, V> intent;
  final RedisKey redisKey;

  /** Whether it was decided here, on an entry that was read first. If not, Redis decides. */
  boolean decided;

  /** The lease that keeps that entry as it was read; without one, its version has to. */
  Leases.@Nullable Lease lease;

  /** The entry on which it was decided. */
  @Nullable Envelope prior;

  /** The version of an entry that counts as absent, because it cannot be decoded. */
  long ignoredVersion;

  /** Whether a processor has read its row through the loader. */
  boolean readThrough;

  Plan plan;
  @Nullable V value;
  Encoded encoded = Encoded.NOTHING;
  @Nullable V old;
  @Nullable Object result;
  boolean wroteThrough;

  /** Whether the value's life is over at once. */
  boolean stillborn;

  @Nullable Reply reply;
  @Nullable Outcome<V> outcome;
  @Nullable RuntimeException failure;

  Step(Intent<K, V> intent, RedisKey redisKey) {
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

  Outcome<V> outcomeOrThrow() {
    if (failure != null) {
      throw failure;
    }
    return requireNonNull(outcome);
  }

  static <K, V> void throwFirstFailure(List<Step<K, V>> steps) {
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
