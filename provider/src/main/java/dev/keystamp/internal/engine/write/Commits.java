package dev.keystamp.internal.engine.write;

import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.event.EntryChange;
import dev.keystamp.internal.engine.event.EventOrder;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Conclusion.Done;
import dev.keystamp.internal.engine.write.Outcome.Effect;
import dev.keystamp.internal.engine.write.Step.Keep;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The second half of every change, whoever decided it: expiry, commit, events, statistics. */
public final class Commits<K, V> {
  final Conclusions<K, V> conclusions;
  private final Gateway gateway;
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
    this.gateway = gateway;
    this.statistics = statistics;
    this.leases = leases;
    this.listeners = listeners;
    this.commitOps = new CommitOps<>(definition, expiry, listeners);
    this.conclusions =
        new Conclusions<>(definition, gateway, outages, codec, statistics, listeners);
  }

  boolean heard() {
    return listeners.any();
  }

  /**
   * Commits the steps, and gives each one's edit its conclusion.
   *
   * @param next an operation to send after theirs, if any
   * @return the replies to all operations
   */
  List<Reply> commit(List<Step<K, V>> steps, @Nullable Op next, long start) {
    List<Op> ops = new ArrayList<>(steps.size() + 1);
    for (int i = 0; i < steps.size(); i++) {
      ops.add(commitOps.of(steps.get(i)));
    }
    if (next != null) {
      ops.add(next);
    }
    if (!listeners.any()) {
      return send(steps, ops, start);
    }
    List<EventOrder.KeyTurn> turns =
        listeners.takeTurns(steps.stream().map(step -> step.edit().key).toList());
    try {
      return send(steps, ops, start);
    } finally {
      turns.forEach(EventOrder.KeyTurn::end);
    }
  }

  private List<Reply> send(List<Step<K, V>> steps, List<Op> ops, long start) {
    List<Reply> replies = gateway.write(ops);
    Tally tally = new Tally();
    for (int i = 0; i < steps.size(); i++) {
      Step<K, V> step = steps.get(i);
      Edit<K, V> edit = step.edit();
      Leases.HeldLease lock = step.premise().lock();
      if (lock != null) {
        leases.forget(lock);
      }
      // A bulk writer may throw after it has taken a step, which then still changes its entry.
      if (!(edit.failed() && step instanceof Keep)) {
        Conclusion<V> conclusion = conclusions.of(step, ops.get(i).content(), replies.get(i));
        edit.conclude(conclusion);
        if (conclusion instanceof Done<V> done) {
          tally.add(done.outcome(), edit.intent.condition.looksUp());
        }
      }
    }
    statistics.changed(
        tally.outcomes, tally.found, tally.missed, tally.stored, tally.removed, start);
    RuntimeException broken = tally.events.isEmpty() ? null : listeners.tell(tally.events);
    if (broken != null) {
      // An edit that has still to be decided again must not end with this.
      steps.stream()
          .map(Step::edit)
          .filter(Edit::succeeded)
          .findFirst()
          .ifPresent(edit -> edit.fail(broken));
    }
    return replies;
  }

  /** What statistics and listeners hear of one commit. */
  private static final class Tally {
    final List<EntryChange> events = new ArrayList<>(0);
    int outcomes;
    int found;
    int missed;
    int stored;
    int removed;

    void add(Outcome<?> outcome, boolean lookedUp) {
      outcomes++;
      found += lookedUp && outcome.existed() ? 1 : 0;
      missed += lookedUp && !outcome.existed() ? 1 : 0;
      stored += outcome.effect() == Effect.PUT ? 1 : 0;
      removed += outcome.effect() == Effect.REMOVED ? 1 : 0;
      if (outcome.event() != null) {
        events.add(outcome.event());
      }
    }
  }
}
