package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.event.EntryChange;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Conclusion.Done;
import dev.keystamp.internal.engine.write.Conclusion.Failed;
import dev.keystamp.internal.engine.write.Conclusion.Retry;
import dev.keystamp.internal.engine.write.Intent.Precondition;
import dev.keystamp.internal.engine.write.Outcome.Effect;
import dev.keystamp.internal.engine.write.Step.Direct;
import dev.keystamp.internal.engine.write.Step.Keep;
import dev.keystamp.internal.engine.write.Step.Premise;
import dev.keystamp.internal.engine.write.Step.Replace;
import dev.keystamp.internal.engine.write.Step.StoreRow;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Event;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Status;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Says what Redis's reply to a step means for its caller, and clears up after a commit that failed.
 */
final class Conclusions<K, V> {
  private final CacheDefinition<K, V> definition;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Listeners<K, V> listeners;

  Conclusions(
      CacheDefinition<K, V> definition,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Listeners<K, V> listeners) {
    this.definition = definition;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.statistics = statistics;
    this.listeners = listeners;
  }

  /** Takes a step, the content that its operation brought, and the reply. */
  Conclusion<V> of(Step<K, V> step, Content sent, Reply reply) {
    if (step instanceof Direct) {
      return ofDirect(step.edit(), sent, reply);
    } else if (step instanceof Replace<K, V> replace) {
      return ofReplace(replace, sent, reply);
    } else if (step instanceof Keep<K, V> keep) {
      return ofKeep(keep, reply);
    }
    return ofRow((StoreRow<K, V>) step, sent, reply);
  }

  private Conclusion<V> ofDirect(Edit<K, V> edit, Content sent, Reply reply) {
    return switch (reply.status()) {
      case APPLIED -> appliedDirectly(edit, sent, reply);
      case BUSY -> new Retry<>();
      case REFUSED, LOST -> {
        boolean undecodable =
            edit.intent.condition == Precondition.ABSENT
                && reply.found() != null
                && codec.decode(reply.found()) == null;
        yield undecodable ? new Retry<>() : unchanged(reply.notes(Reply.EXISTED));
      }
      default -> ofFailure(edit, reply.failure());
    };
  }

  private Conclusion<V> appliedDirectly(Edit<K, V> edit, Content sent, Reply reply) {
    Intent<K, V> intent = edit.intent;
    V old = intent.returnsOld ? codec.decode(reply.found()) : null;
    boolean existed = intent.returnsOld ? old != null : reply.notes(Reply.EXISTED);
    if (intent.returnsOld && !existed && intent.condition == Precondition.PRESENT) {
      // Redis has replaced a value that is a miss here, but the caller hears that there was none.
      gateway.write(WriteIf.removalOf(edit.key, reply.stamp()));
      return unchanged(false);
    }
    Effect effect = effectOf(intent.value, sent, existed);
    EntryChange event = eventOf(edit, effect, edit.encoded, existed, reply.found());
    return new Done<>(new Outcome<V>(effect, true, existed, event, reply.stamp(), old, null));
  }

  private Conclusion<V> ofReplace(Replace<K, V> step, Content sent, Reply reply) {
    Edit<K, V> edit = step.edit();
    boolean wroteThrough = definition.writeThrough() != null && edit.intent.callsWriter;
    if (wroteThrough && !reply.applied()) {
      // The source has changed, and the entry may be older than that change.
      if (reply.failure() == null) {
        gateway.write(Write.removal(edit.key));
      } else {
        gateway.owe(Write.removal(edit.key));
      }
    } else if (reply.failure() != null) {
      // The commit compared a version or a token, but the caller asked for more.
      oweFor(edit);
    }
    Envelope entry = step.premise().entry();
    Effect effect = effectOf(step.value(), sent, entry != null);
    return switch (reply.status()) {
      case APPLIED ->
          done(
              step,
              effect,
              true,
              eventOf(edit, effect, step.encoded(), entry != null, entry),
              reply.stamp());
      case BUSY -> new Retry<>();
      case REFUSED, LOST ->
          wroteThrough || edit.intent.processor != null
              ? overtaken(step, effect, reply)
              : new Retry<>();
      default -> ofFailure(edit, reply.failure());
    };
  }

  /**
   * The lock was gone at the commit, and the user's code cannot run again. If a blind write voided
   * the lock, the step counts as done just before that write. If the lock ran out, another holder
   * may have read the same value, so only a blind step can count as done.
   */
  private Conclusion<V> overtaken(Replace<K, V> step, Effect effect, Reply reply) {
    if (reply.status() == Status.LOST && step.edit().intent.condition != Precondition.BLIND) {
      return new Failed<>(
          new CacheException(
              ("Cache '%s' did not store a change: its lease of %d ms ran out, as after a long pause of"
                      + " this JVM, and another caller may have changed the entry")
                  .formatted(definition.name(), definition.settings().lease().toMillis())));
    }
    return done(step, effect, true, null, requireNonNull(step.premise().lock()).token.stamp());
  }

  /**
   * A read without a lock that found nothing may be outdated by the commit:
   *
   * <ol>
   *   <li>The caller changes the row, and its read finds no entry.
   *   <li>A load stores the old row.
   *   <li>The commit finds that entry, so there is no load left to void.
   * </ol>
   */
  private Conclusion<V> ofKeep(Keep<K, V> step, Reply reply) {
    Premise<V> premise = step.premise();
    boolean filledSince =
        premise.lock() == null
            && premise.entry() == null
            && premise.ignoredVersion() == 0
            && (reply.notes(Reply.EXISTED) || reply.status() == Status.BUSY);
    return filledSince ? new Retry<>() : done(step, Effect.NONE, false, null, 0);
  }

  private Conclusion<V> ofRow(StoreRow<K, V> step, Content sent, Reply reply) {
    RedisAccessException failure = reply.failure();
    if (failure != null && !outages.excusesRead(failure)) {
      return new Failed<>(failure);
    } else if (reply.status() == Status.REFUSED) {
      statistics.observer().refusedFill();
    }
    Effect effect = reply.applied() && sent.hasValue() ? Effect.LOADED : Effect.NONE;
    return done(
        step, effect, reply.applied(), eventOf(step.edit(), effect, step.row(), false, null), 0);
  }

  /** Redis is away or, without a cause, full. */
  Conclusion<V> ofFailure(Edit<K, V> edit, @Nullable RedisAccessException cause) {
    if (edit.intent.condition == Precondition.BLIND && outages.excusesWrite(cause)) {
      return unchanged(false);
    }
    return new Failed<>(
        cause != null
            ? cause
            : new CacheException(
                ("Cache '%s' could not store a value, and has removed the earlier one: Redis is out of"
                        + " memory (OOM). Raise maxmemory or choose a maxmemory-policy that evicts.")
                    .formatted(definition.name())));
  }

  /** Remembers what an edit would owe if Redis had been left to decide it, and had failed. */
  void oweFor(Edit<K, V> edit) {
    edit.intent.standIn(edit.key).ifPresent(gateway::owe);
  }

  /** A value whose life is over at once is not sent, and counts only if it replaces another. */
  private Effect effectOf(@Nullable V value, Content sent, boolean existed) {
    if (value == null) {
      return existed ? Effect.REMOVED : Effect.NONE;
    }
    return existed || sent.hasValue() ? Effect.PUT : Effect.NONE;
  }

  private @Nullable EntryChange eventOf(
      Edit<K, V> edit, Effect effect, Encoded value, boolean existed, @Nullable Envelope entry) {
    if (effect == Effect.NONE || !listeners.any()) {
      return null;
    }
    Payload old = existed ? Payload.of(entry) : null;
    return effect == Effect.REMOVED
        ? new EntryChange(Event.REMOVED, edit.key, null, old)
        : new EntryChange(existed ? Event.UPDATED : Event.CREATED, edit.key, value.payload(), old);
  }

  private Conclusion<V> unchanged(boolean existed) {
    return new Done<>(new Outcome<V>(Effect.NONE, false, existed, null, 0, null, null));
  }

  private Conclusion<V> done(
      Step<K, V> step, Effect effect, boolean applied, @Nullable EntryChange event, long version) {
    Premise<V> premise = step.premise();
    return new Done<>(
        new Outcome<V>(
            effect,
            applied,
            premise.entry() != null,
            event,
            version,
            premise.old(),
            step.result()));
  }
}
