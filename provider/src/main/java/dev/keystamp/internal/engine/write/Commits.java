package dev.keystamp.internal.engine.write;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.entry.Terms;
import dev.keystamp.internal.engine.event.EntryChange;
import dev.keystamp.internal.engine.event.EventOrder;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent.Condition;
import dev.keystamp.internal.engine.write.Outcome.Effect;
import dev.keystamp.internal.engine.write.Step.Plan;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Event;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Status;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The second half of every change, whoever decided it: expiry, commit, events, statistics. A step
 * leaves with an outcome, with a failure, or with neither if it has to be decided again.
 */
public final class Commits<K, V> {
  private final CacheDefinition<K, V> definition;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;

  private final Statistics statistics;
  private final Leases leases;
  private final Listeners<K, V> listeners;
  private final CommitOps<K, V> commitOps;

  public Commits(
      CacheDefinition<K, V> definition,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Expiry expiry,
      Statistics statistics,
      Leases leases,
      Listeners<K, V> listeners) {
    this.definition = definition;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;

    this.statistics = statistics;
    this.leases = leases;
    this.listeners = listeners;
    this.commitOps = new CommitOps<>(definition, expiry, listeners);
  }

  boolean heard() {
    return listeners.any();
  }

  void commit(List<Step<K, V>> steps, long start) {
    commit(steps, List.of(), start);
  }

  /** Sends more operations after the steps', and returns the replies to all. */
  List<Reply> commit(List<Step<K, V>> steps, List<Op> more, long start) {
    List<Op> ops = new ArrayList<>(steps.size() + more.size());
    for (Step<K, V> step : steps) {
      ops.add(commitOps.of(step));
    }
    ops.addAll(more);
    List<EventOrder.Turn> turns =
        listeners.any()
            ? listeners.takeTurns(steps.stream().map(step -> step.redisKey).toList())
            : List.of();
    try {
      List<Reply> replies = gateway.write(ops);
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
      if (start != 0 && !outcomes.isEmpty()) {
        count(outcomes, start);
      }
      RuntimeException broken =
          listeners.any()
              ? listeners.tell(
                  outcomes.stream().map(Outcome::event).filter(Objects::nonNull).toList())
              : null;
      if (broken != null) {
        // A step that has still to be decided again must not end with this.
        steps.stream()
            .filter(step -> step.outcome != null && step.failure == null)
            .findFirst()
            .ifPresent(step -> step.failure = broken);
      }
      return replies;
    } finally {
      turns.forEach(EventOrder.Turn::end);
    }
  }

  private void count(List<Outcome<V>> outcomes, long start) {
    int found = 0;
    int missed = 0;
    int stored = 0;
    int removed = 0;
    for (Outcome<V> outcome : outcomes) {
      found += outcome.lookedUp() && outcome.existed() ? 1 : 0;
      missed += outcome.lookedUp() && !outcome.existed() ? 1 : 0;
      stored += outcome.effect() == Effect.PUT ? 1 : 0;
      removed += outcome.effect() == Effect.REMOVED ? 1 : 0;
    }
    statistics.changed(outcomes.size(), found, missed, stored, removed, start);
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
    if (step.wroteThrough && !reply.applied()) {
      // The source has changed, and the entry may be older than that change.
      Op removal = Write.removal(step.redisKey);
      if (reply.failure() == null) {
        gateway.write(removal);
      } else {
        gateway.owe(removal);
      }
    } else if (step.decided && reply.failure() != null) {
      // The commit compared a version or a token, but the caller asked for more.
      step.intent.standIn(step.redisKey).ifPresent(gateway::owe);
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
      step.old = codec.decode(prior);
      existed = step.old != null;
      if (!existed && step.intent.condition == Condition.PRESENT) {
        // Redis has replaced a value that is a miss here, but the caller hears that there was none.
        gateway.write(WriteIf.removalOf(step.redisKey, reply.stamp()));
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

  private @Nullable EntryChange eventOf(
      Step<K, V> step, Effect effect, boolean existed, @Nullable Envelope prior) {
    if (effect == Effect.NONE || !listeners.any()) {
      return null;
    }
    Payload old = existed ? Payload.of(prior) : null;
    return effect == Effect.REMOVED
        ? new EntryChange(Event.REMOVED, step.redisKey, null, old)
        : new EntryChange(
            existed ? Event.UPDATED : Event.CREATED, step.redisKey, step.encoded.payload(), old);
  }

  private @Nullable Outcome<V> refused(Step<K, V> step, Reply reply) {
    Envelope found = reply.found();
    if (step.intent.condition == Condition.ABSENT && found != null && codec.decode(found) == null) {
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
                  .formatted(definition.name(), definition.settings().lease().toMillis()));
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
  @Nullable Outcome<V> failed(Step<K, V> step, @Nullable RedisAccessException cause) {
    if (step.intent.condition == Condition.BLIND && outages.excusesWrite(cause)) {
      return outcome(step, Effect.NONE, false, false, null, 0);
    }
    step.failure =
        cause != null
            ? cause
            : new CacheException(
                ("Cache '%s' could not store a value, and has removed the earlier one: Redis is out of"
                        + " memory (OOM). Raise maxmemory or choose a maxmemory-policy that evicts.")
                    .formatted(definition.name()));
    return null;
  }

  private Outcome<V> concludeFill(Step<K, V> step, Reply reply) {
    RedisAccessException failure = reply.failure();
    if (failure != null) {
      try {
        outages.excuseRead(failure);
      } catch (RedisAccessException e) {
        step.failure = e;
      }
    } else if (reply.status() == Status.REFUSED) {
      statistics.observer().refusedFill();
    }
    Effect effect = reply.applied() ? effectOf(step, false) : Effect.NONE;
    return outcome(step, effect, reply.applied(), false, eventOf(step, effect, false, null), 0);
  }

  private Outcome<V> outcome(
      Step<K, V> step,
      Effect effect,
      boolean applied,
      boolean existed,
      @Nullable EntryChange event,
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
    Terms copy = step.intent.copy;
    if (value == null) {
      step.encoded = Encoded.NOTHING;
    } else {
      step.encoded =
          copy == null ? codec.encode(value) : codec.encode(value, copy.groups()).asCopy();
    }
    step.value = value;
    step.plan = plan;
  }
}
