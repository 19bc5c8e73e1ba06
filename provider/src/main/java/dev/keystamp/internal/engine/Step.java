package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.engine.Coder.Encoded;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Slot;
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
    /** A load's result is stored; without one, the entry goes or its absence is remembered. */
    FILL
  }

  final Intent<K, V> intent;
  final Slot slot;

  /** Whether it was decided here, on an entry that was read first. If not, Redis decides. */
  boolean decided;

  /** The lease that keeps that entry as it was read; without one, its version has to. */
  Leases.@Nullable Lease lease;

  /** The entry on which it was decided. */
  @Nullable Envelope prior;

  /** The version of an entry that counts as absent, because it cannot be decoded. */
  long ignoredVersion;

  /** For a fill without a lease of its own: a shared token, or the time at which the load began. */
  long fillStamp;

  boolean fillsSince;

  /** Whether a fill gets the life of an update, and not that of a new entry. */
  boolean fillsOver;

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

  Step(Intent<K, V> intent, Slot slot) {
    this.intent = intent;
    this.slot = slot;
    this.value = intent.value;
    this.plan = intent.value == null ? Plan.REMOVE : Plan.STORE;
  }

  boolean finished() {
    return outcome != null || failure != null;
  }

  boolean changes() {
    return plan == Plan.STORE || plan == Plan.REMOVE;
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
