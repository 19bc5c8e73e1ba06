package dev.keystamp.internal.engine.load;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.Source;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Commits;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Step;
import dev.keystamp.internal.engine.write.Step.Plan;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.op.LoadOps.BeginLoad;
import dev.keystamp.internal.store.op.LockOps.Release;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Status;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Loads missing entries, once among all JVMs. A load takes a lease before it reads the source, and
 * its result is stored only if no write has removed the lease's token since. Waiters never get the
 * loader's result directly: they read it from Redis, so they cannot join a load that a write has
 * overtaken.
 */
public final class Loads<K, V> {
  private static final int STEP = 1024;

  /** Why entries are loaded. */
  enum Reason {
    /** A caller waits for them. */
    MISS,
    /** They are past their freshness. Nobody waits, and another's load is as good as this one. */
    REFRESH,
    /** They are to be replaced, present or not. */
    RELOAD
  }

  private final CacheDefinition<K, V> definition;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Leases leases;
  private final WakeUps wakeUps;
  private final Commits<K, V> commits;

  public Loads(
      CacheDefinition<K, V> definition,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Leases leases,
      WakeUps wakeUps,
      Commits<K, V> commits) {
    this.definition = definition;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.statistics = statistics;
    this.leases = leases;
    this.wakeUps = wakeUps;
    this.commits = commits;
  }

  /** A key to load. The entry that the reading saw, if any, does not satisfy the load. */
  Step<K, V> stepOf(K key, Reading<V> reading, long life) {
    Step<K, V> step = new Step<>(Intent.<K, V>remove(key).living(life), reading.redisKey());
    step.ignoredVersion = reading.version();
    return step;
  }

  /** Leaves each step's value, if it has one, in the step. */
  void load(List<Step<K, V>> steps, Source<K, V> source, Reason reason) {
    try (WakeUps.Wait wait = wakeUps.begin(definition.settings().loadWait())) {
      List<Step<K, V>> left = steps;
      while (!left.isEmpty()) {
        List<Step<K, V>> mine = new ArrayList<>();
        try {
          left = ask(left, source, reason, wait, mine);
          if (!mine.isEmpty()) {
            loadAndFill(mine, source, reason);
          }
        } finally {
          release(mine);
        }
        if (mine.isEmpty() && !left.isEmpty()) {
          wait.pause(left.get(0).redisKey);
        }
      }
    }
  }

  /**
   * Sorts the steps into those that are answered, those to load here, and those to ask for again.
   */
  private List<Step<K, V>> ask(
      List<Step<K, V>> steps,
      Source<K, V> source,
      Reason reason,
      WakeUps.Wait wait,
      List<Step<K, V>> mine) {
    List<Op> asks = new ArrayList<>(steps.size());
    steps.forEach(
        step ->
            asks.add(
                new BeginLoad(
                    step.redisKey,
                    /* awaited= */ true,
                    leases.millis(),
                    step.ignoredVersion,
                    reason == Reason.RELOAD,
                    source.remembersAbsence())));
    List<Reply> replies = gateway.write(asks);
    List<Step<K, V>> again = new ArrayList<>(0);
    RedisAccessException failure = null;
    boolean awaited = reason != Reason.REFRESH;
    for (int i = 0; i < steps.size(); i++) {
      Step<K, V> step = steps.get(i);
      Reply reply = replies.get(i);
      Envelope found = reply.found();
      boolean taken = reply.status() == Status.LOADING || reply.status() == Status.BUSY;
      if (reply.status() == Status.PRESENT) {
        step.value = codec.decode(found);
        if (step.value == null && found != null && found.hasValue()) {
          step.ignoredVersion = found.version();
          again.add(step);
        }
      } else if (taken && awaited && !wait.over() && !leases.heldByCaller(step.redisKey, reply)) {
        again.add(step);
      } else if (awaited || reply.applied()) {
        step.lease = reply.applied() ? leases.keep(step.redisKey, reply) : null;
        step.fillStamp = reply.status() == Status.LOADING ? reply.stamp() : 0;
        step.fillsOver = reason == Reason.RELOAD && reply.notes(Reply.EXISTED);
        step.prior = reply.notes(Reply.EXISTED) ? null : found;
        failure = reply.failure() != null ? reply.failure() : failure;
        mine.add(step);
      }
    }
    if (failure != null) {
      outages.excuseRead(failure);
    }
    return again;
  }

  /** Runs the loader and stores what it can. Steps without a lease or token are only loaded. */
  void loadAndFill(List<Step<K, V>> steps, Source<K, V> source, Reason reason) {
    Set<K> keys = new LinkedHashSet<>();
    steps.forEach(step -> keys.add(requireNonNull(step.intent.key)));
    Map<K, ? extends @Nullable V> loaded;
    try {
      loaded =
          statistics
              .observer()
              .load(keys.size(), () -> source.load(Collections.unmodifiableSet(keys)));
    } catch (RuntimeException e) {
      if (reason != Reason.MISS || !coverWithExpired(steps)) {
        throw e;
      }
      return;
    }
    boolean remembers = source.remembersAbsence() && !definition.settings().absentTtl().isZero();
    List<Step<K, V>> fills = new ArrayList<>(steps.size());
    for (Step<K, V> step : steps) {
      commits.prepare(step, Plan.FILL, loaded.get(step.intent.key));
      if (step.value == null && remembers) {
        step.encoded = Encoded.ABSENT;
      }
      boolean keepsOld = step.value == null && reason == Reason.RELOAD;
      if ((step.lease != null || step.fillStamp != 0) && !keepsOld) {
        fills.add(step);
      }
    }
    fill(fills);
  }

  public void fill(List<Step<K, V>> steps) {
    for (int from = 0; from < steps.size(); from += STEP) {
      commits.commit(steps.subList(from, Math.min(steps.size(), from + STEP)), 0);
    }
    Step.throwFirstFailure(steps);
  }

  /**
   * Serves expired values in place of a failed load, if all keys have one that nothing invalidated.
   */
  private boolean coverWithExpired(List<Step<K, V>> steps) {
    if (steps.stream()
        .anyMatch(step -> step.prior == null || (step.lease == null && step.fillStamp == 0))) {
      return false;
    }
    List<Op> releases = new ArrayList<>();
    for (Step<K, V> step : steps) {
      releases.add(
          new Release(
              step.redisKey,
              step.lease != null ? step.lease.token.stamp() : step.fillStamp,
              Life.KEEP));
    }
    List<Reply> replies = gateway.write(releases);
    boolean covered = true;
    for (int i = 0; i < steps.size(); i++) {
      Step<K, V> step = steps.get(i);
      step.reply = replies.get(i);
      step.value = replies.get(i).applied() ? codec.decode(step.prior) : null;
      covered &= step.value != null;
    }
    if (covered) {
      steps.forEach(step -> statistics.observer().staleServe());
    }
    return covered;
  }

  /** Frees the leases that no fill has ended, so that waiters can load at once. */
  private void release(List<Step<K, V>> steps) {
    List<Op> releases = new ArrayList<>(0);
    for (Step<K, V> step : steps) {
      if (step.lease != null) {
        leases.forget(step.lease);
        if (step.reply == null) {
          releases.add(step.lease.release(Life.KEEP));
        }
      }
    }
    if (!releases.isEmpty()) {
      gateway.write(releases);
    }
  }
}
