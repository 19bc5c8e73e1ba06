package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.engine.Coder.Encoded;
import dev.keystamp.internal.engine.Coder.Payload;
import dev.keystamp.internal.engine.Intent.Condition;
import dev.keystamp.internal.engine.Outcome.Effect;
import dev.keystamp.internal.engine.Step.Plan;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Reply.Status;
import dev.keystamp.internal.store.Wire.Event;
import dev.keystamp.internal.transport.TransportException;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The second half of every change, whoever decided it: expiry, commit, events, statistics. A step
 * leaves with an outcome, with a failure, or with neither if it has to be decided again.
 */
final class Commits<K, V> {
  private final Parts<K, V> parts;
  private final Leases leases;
  private final Listeners<K, V> listeners;
  private final CommitOps<K, V> commitOps;

  Commits(Parts<K, V> parts, Leases leases, Listeners<K, V> listeners) {
    this.parts = parts;
    this.leases = leases;
    this.listeners = listeners;
    this.commitOps = new CommitOps<>(parts, listeners);
  }

  void commit(List<Step<K, V>> steps, long start) {
    List<Op> ops = new ArrayList<>(steps.size());
    for (Step<K, V> step : steps) {
      ops.add(commitOps.of(step));
    }
    List<EventOrder.Turn> turns = listeners.takeTurns(steps);
    try {
      List<Reply> replies = parts.gateway().write(ops);
      List<Outcome<V>> outcomes = new ArrayList<>(steps.size());
      for (int i = 0; i < steps.size(); i++) {
        Step<K, V> step = steps.get(i);
        step.reply = replies.get(i);
        if (step.lease != null) {
          leases.forget(step.lease);
        }
        // A bulk writer may throw after it has taken the step, which then still changes its entry.
        boolean givenUp = step.failure != null && !step.changes();
        Outcome<V> outcome = givenUp ? null : conclude(step, replies.get(i));
        if (outcome != null) {
          step.outcome = outcome;
          outcomes.add(outcome);
        }
      }
      parts.statistics().record(outcomes, start);
      RuntimeException broken = listeners.tell(outcomes);
      if (broken != null) {
        // A step that has still to be decided again must not end with this.
        steps.stream()
            .filter(step -> step.outcome != null && step.failure == null)
            .findFirst()
            .ifPresent(step -> step.failure = broken);
      }
    } finally {
      turns.forEach(EventOrder.Turn::end);
    }
  }

  private @Nullable Outcome<V> conclude(Step<K, V> step, Reply reply) {
    if (step.plan == Plan.FILL) {
      return concludeFill(step, reply);
    }
    if (step.decided && !step.changes()) {
      // A load may have ended since the read found nothing, with a row that the caller has
      // replaced.
      boolean filledSince =
          step.lease == null
              && step.prior == null
              && step.ignoredVersion == 0
              && (reply.notes(Reply.EXISTED) || reply.status() == Status.BUSY);
      return filledSince ? null : outcome(step, Effect.NONE, false, step.prior != null, null, 0);
    }
    boolean undelivered =
        step.lease != null && reply.failure() != null && step.intent.processor == null;
    if (undelivered || (step.wroteThrough && !reply.applied())) {
      // The source has changed, and the entry may be older than that change. A second try of the
      // commit is not enough, since its lease may have gone by then.
      Op removal = new Op(Kind.WRITE, step.slot);
      if (reply.failure() == null) {
        parts.gateway().write(removal);
      } else {
        parts.gateway().owe(removal);
      }
    }
    return switch (reply.status()) {
      case APPLIED -> applied(step, reply);
      case BUSY -> null;
      case REFUSED, LOST -> step.decided ? overtaken(step, reply) : refused(step, reply);
      default -> failed(step, reply.failure());
    };
  }

  private Outcome<V> applied(Step<K, V> step, Reply reply) {
    boolean existed =
        step.decided ? step.prior != null : reply.notes(Reply.EXISTED) && step.ignoredVersion == 0;
    Envelope prior = step.decided ? step.prior : reply.found();
    if (!step.decided && step.intent.returnsOld) {
      step.old = parts.coder().decode(prior);
      existed = step.old != null;
      if (!existed && step.intent.condition == Condition.PRESENT) {
        // Redis has replaced a value that is a miss here, but the caller hears that there was none.
        parts.gateway().write(new Op(Kind.WRITE_IF_VERSION, step.slot).stamp(reply.stamp()));
        return outcome(step, Effect.NONE, false, false, null, 0);
      }
    }
    Effect effect = effectOf(step, existed);
    return outcome(
        step, effect, true, existed, eventOf(step, effect, existed, prior), reply.stamp());
  }

  private Effect effectOf(Step<K, V> step, boolean existed) {
    if (step.value == null) {
      return existed ? Effect.REMOVED : Effect.NONE;
    }
    if (step.stillborn && !existed) {
      return Effect.NONE;
    }
    return step.plan == Plan.FILL ? Effect.LOADED : Effect.PUT;
  }

  private Outcome.@Nullable Event eventOf(
      Step<K, V> step, Effect effect, boolean existed, @Nullable Envelope prior) {
    if (effect == Effect.NONE || !listeners.any()) {
      return null;
    }
    Payload old = existed ? Payload.of(prior) : null;
    return effect == Effect.REMOVED
        ? new Outcome.Event(Event.REMOVED, step.slot, null, old)
        : new Outcome.Event(
            existed ? Event.UPDATED : Event.CREATED, step.slot, step.encoded.payload(), old);
  }

  private @Nullable Outcome<V> refused(Step<K, V> step, Reply reply) {
    Envelope found = reply.found();
    if (step.intent.condition == Condition.ABSENT
        && found != null
        && parts.coder().decode(found) == null) {
      step.ignoredVersion = found.version();
      return null;
    }
    return outcome(step, Effect.NONE, false, reply.notes(Reply.EXISTED), null, 0);
  }

  /**
   * The lease or the version was gone at the commit. If none of the user's code has run, the step
   * starts over. If a blind write voided the lease, the step counts as done just before that write.
   * If the lease ran out, another holder may have read the same value, so only a blind step can
   * count as done.
   */
  private @Nullable Outcome<V> overtaken(Step<K, V> step, Reply reply) {
    if (!step.wroteThrough && step.intent.condition != Condition.PROCESSOR) {
      return null;
    }
    if (reply.status() == Status.LOST && step.intent.condition != Condition.BLIND) {
      step.failure =
          new CacheException(
              ("Cache '%s' did not store a change: its lease of %d ms ran out, as after a long pause of"
                      + " this JVM, and another caller may have changed the entry")
                  .formatted(parts.name(), parts.settings().lease().toMillis()));
      return null;
    }
    boolean existed = step.prior != null;
    return outcome(
        step,
        effectOf(step, existed),
        true,
        existed,
        null,
        step.lease == null ? 0 : step.lease.token.stamp());
  }

  /** Redis is away or, without a cause, full. */
  @Nullable Outcome<V> failed(Step<K, V> step, @Nullable TransportException cause) {
    if (step.intent.condition == Condition.BLIND && parts.gateway().excusesWrite(cause)) {
      return outcome(step, Effect.NONE, false, false, null, 0);
    }
    step.failure =
        cause != null
            ? cause
            : new CacheException(
                ("Cache '%s' could not store a value, and has removed the earlier one: Redis is out of"
                        + " memory (OOM). Raise maxmemory or choose a maxmemory-policy that evicts.")
                    .formatted(parts.name()));
    return null;
  }

  private Outcome<V> concludeFill(Step<K, V> step, Reply reply) {
    TransportException failure = reply.failure();
    if (failure != null) {
      try {
        parts.gateway().excuseRead(failure);
      } catch (TransportException e) {
        step.failure = e;
      }
    } else if (reply.status() == Status.REFUSED) {
      parts.observer().refusedFill();
    }
    boolean existed = reply.notes(Reply.EXISTED) && step.intent.condition != Condition.PROCESSOR;
    Effect effect = reply.applied() ? effectOf(step, existed) : Effect.NONE;
    Outcome.Event event = eventOf(step, effect, existed, reply.found());
    return outcome(
        step, effect == Effect.NONE ? effect : Effect.LOADED, reply.applied(), existed, event, 0);
  }

  private Outcome<V> outcome(
      Step<K, V> step,
      Effect effect,
      boolean applied,
      boolean existed,
      Outcome.@Nullable Event event,
      long version) {
    return new Outcome<V>(
        effect,
        applied,
        existed,
        step.intent.condition.looksUp(),
        event,
        version,
        step.old,
        step.result);
  }

  /** Sets what a step stores. */
  void prepare(Step<K, V> step, Plan plan, @Nullable V value) {
    step.encoded = value == null ? Encoded.NOTHING : parts.coder().encode(value);
    step.value = value;
    step.plan = plan;
  }
}
