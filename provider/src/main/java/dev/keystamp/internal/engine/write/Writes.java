package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent.Condition;
import dev.keystamp.internal.engine.write.Step.Plan;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.LockOps.Lock;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.WriteOps.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javax.cache.CacheException;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/**
 * Runs callers' changes. Where Redis can decide, a change is one round trip. Otherwise the entry is
 * read in one, decided here, and committed in a second if it has not changed. The read takes a lock
 * if a processor or writer is to run, which may happen only once, or if a first try has lost a
 * race.
 *
 * <p>A bulk call never waits for a lock while it holds another, so two of them cannot deadlock.
 */
public final class Writes<K, V> {
  private static final int STEP = 1024;

  /** How long a JVM holds back its own queue, so that another JVM's waiter gets a turn. */
  private static final long COURTESY_NANOS = 200_000;

  private final CacheDefinition<K, V> definition;
  private final Gateway gateway;
  private final FillsInFlight fills;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final Statistics statistics;
  private final Leases leases;
  private final WakeUps wakeUps;
  private final Commits<K, V> commits;
  private final Decisions<K, V> decisions;
  private final @Nullable WriteThrough<K, V> writer;

  private final LockQueue queue;

  public Writes(
      CacheDefinition<K, V> definition,
      Gateway gateway,
      FillsInFlight fills,
      EntryCodec<K, V> codec,
      Expiry expiry,
      Statistics statistics,
      Leases leases,
      WakeUps wakeUps,
      Commits<K, V> commits) {
    this.definition = definition;
    this.gateway = gateway;
    this.fills = fills;
    this.codec = codec;
    this.expiry = expiry;
    this.statistics = statistics;
    this.leases = leases;
    this.wakeUps = wakeUps;
    this.commits = commits;
    this.queue = new LockQueue(gateway);
    this.decisions = new Decisions<>(definition, codec, statistics, commits);
    CacheWriter<K, V> through = definition.writeThrough();
    this.writer = through == null ? null : new WriteThrough<>(through);
  }

  /** Makes one change. */
  public Outcome<V> apply(Intent<K, V> intent) {
    Step<K, V> step = stepOf(intent);
    run(List.of(step), false);
    return step.outcomeOrThrow();
  }

  /** A change that has been to Redis once. */
  public interface Attempt<V> {
    /** Whether finishing it takes more round trips, and perhaps a wait for a lock. */
    boolean hasToWait();

    /** Returns its outcome, or throws its failure. */
    Outcome<V> finish();
  }

  /**
   * Sends several callers' changes of distinct keys at once, and waits for no lock. Each must be
   * one that {@link #redisCanDecide}, and that does not {@link #runsUserCode run the user's code}.
   */
  public List<Attempt<V>> attemptEach(List<Intent<K, V>> intents) {
    long start = statistics.start();
    List<Step<K, V>> steps = new ArrayList<>(intents.size());
    intents.forEach(intent -> steps.add(stepOf(intent)));
    fills.await(steps, step -> step.redisKey);
    commits.commit(steps, start);
    List<Attempt<V>> attempts = new ArrayList<>(steps.size());
    for (Step<K, V> step : steps) {
      attempts.add(
          new Attempt<V>() {
            @Override
            public boolean hasToWait() {
              return !step.finished();
            }

            @Override
            public Outcome<V> finish() {
              while (!step.finished()) {
                runWaiting(step, false, start);
              }
              return step.outcomeOrThrow();
            }
          });
    }
    return attempts;
  }

  /**
   * Makes changes of one kind. Nothing is written unless all keys and values can be encoded. After
   * that, all changes are tried before the first failure is thrown.
   */
  public void applyAll(List<Intent<K, V>> intents) {
    List<Step<K, V>> steps = new ArrayList<>(intents.size());
    intents.forEach(intent -> steps.add(stepOf(intent)));
    runAll(steps, true);
    Step.throwFirstFailure(steps);
  }

  /**
   * Runs processors, in as many round trips as one if their keys are free. The writer hears of each
   * change by itself.
   *
   * @return for each, what gives its outcome or throws its failure
   */
  public List<Supplier<Outcome<V>>> processAll(List<Intent<K, V>> intents) {
    List<Step<K, V>> steps = intents.stream().map(this::stepOf).toList();
    runAll(steps, false);
    return steps.stream().<Supplier<Outcome<V>>>map(step -> step::outcomeOrThrow).toList();
  }

  /** Removes those of the entries that have the index key, and counts them. */
  public long removeListed(List<RedisKey> redisKeys, byte[] indexKey) {
    List<Step<K, V>> steps = new ArrayList<>(redisKeys.size());
    redisKeys.forEach(redisKey -> steps.add(new Step<>(Intent.removeListed(indexKey), redisKey)));
    runAll(steps, true);
    Step.throwFirstFailure(steps);
    return steps.stream()
        .filter(step -> step.outcome != null && step.outcome.effect() == Outcome.Effect.REMOVED)
        .count();
  }

  private Step<K, V> stepOf(Intent<K, V> intent) {
    byte[] name = intent.name != null ? intent.name : codec.encodeKey(requireNonNull(intent.key));
    Step<K, V> step = new Step<>(intent, codec.keyNamed(name));
    if (intent.encoded != null) {
      step.encoded = intent.encoded;
    } else {
      commits.prepare(step, step.plan, intent.value);
    }
    return step;
  }

  private void runAll(List<Step<K, V>> steps, boolean bulk) {
    for (int from = 0; from < steps.size(); from += STEP) {
      run(steps.subList(from, Math.min(steps.size(), from + STEP)), bulk);
    }
  }

  private void run(List<Step<K, V>> steps, boolean bulk) {
    long start = statistics.start();
    fills.await(steps, step -> step.redisKey);
    List<Step<K, V>> left = steps;
    Intent<K, V> intent = steps.get(0).intent;
    if (!runsUserCode(intent)) {
      commits.commit(redisCanDecide(intent) ? steps : readAndDecide(steps), start);
      left = unfinished(steps);
    }
    while (!left.isEmpty()) {
      if (left.size() == 1 || !runFree(left, bulk, start)) {
        runWaiting(left.get(0), bulk, start);
      }
      left = unfinished(left);
    }
  }

  /** Whether a processor or a writer takes part in this change. */
  public boolean runsUserCode(Intent<K, V> intent) {
    return intent.processor != null || (writer != null && intent.callsWriter);
  }

  /** Whether a change without those needs no read first. */
  public boolean redisCanDecide(Intent<K, V> intent) {
    boolean asksPolicy =
        intent.value != null
            && intent.life == Expiry.BY_POLICY
            && intent.condition != Condition.NEWER
            && !expiry.predictable();
    return !asksPolicy && intent.condition != Condition.EQUAL;
  }

  /** Decides without a lock, and returns the steps that could be read. */
  private List<Step<K, V>> readAndDecide(List<Step<K, V>> steps) {
    List<Read> reads = new ArrayList<>(steps.size());
    steps.forEach(step -> reads.add(new Read(step.redisKey, 0, Life.KEEP)));
    List<Found> results = gateway.read(reads);
    List<Step<K, V>> decided = new ArrayList<>(steps.size());
    for (int i = 0; i < steps.size(); i++) {
      Step<K, V> step = steps.get(i);
      Found found = results.get(i);
      RedisAccessException failure = found.failure();
      if (failure == null) {
        decisions.decide(step, found.state() == Found.State.LIVE ? found.envelope() : null);
        decided.add(step);
      } else {
        step.outcome = commits.failed(step, failure);
        step.intent.standIn(step.redisKey).ifPresent(gateway::owe);
      }
    }
    return decided;
  }

  private List<Step<K, V>> unfinished(List<Step<K, V>> steps) {
    List<Step<K, V>> left = new ArrayList<>(0);
    for (Step<K, V> step : steps) {
      if (!step.finished()) {
        left.add(step);
      }
    }
    return left;
  }

  /** Runs the steps whose locks are free, and tells whether there were any. */
  private boolean runFree(List<Step<K, V>> steps, boolean bulk, long start) {
    List<Step<K, V>> queued = new ArrayList<>(steps.size());
    for (Step<K, V> step : steps) {
      if (queue.enter(step.redisKey, 0)) {
        queued.add(step);
      }
    }
    try {
      return lockAndRun(queued, bulk, start);
    } finally {
      queued.forEach(step -> queue.leave(step.redisKey));
    }
  }

  private void runWaiting(Step<K, V> step, boolean bulk, long start) {
    long began = System.nanoTime();
    try (WakeUps.Wait wait = wakeUps.begin(definition.settings().leaseWait())) {
      if (!queue.enter(step.redisKey, wait.nanosLeft())) {
        giveUp(step);
        return;
      }
      try {
        LockQueue.Passed passed = queue.take(step.redisKey, began);
        if (passed != null) {
          step.reply = passed.grant();
          step.lease = leases.keep(step.redisKey, passed.grant());
          runLocked(List.of(step), bulk, start, !passed.last());
        }
        while (passed == null && !lockAndRun(List.of(step), bulk, start)) {
          if (wait.over()) {
            giveUp(step);
            return;
          }
          wait.pause(step.redisKey);
        }
        if (step.reply != null
            && step.reply.notes(Reply.AWAITED)
            && queue.contended(step.redisKey)) {
          LockSupport.parkNanos(COURTESY_NANOS);
        }
      } finally {
        queue.leave(step.redisKey);
      }
    }
  }

  private void giveUp(Step<K, V> step) {
    step.fail(
        new CacheException(
            Thread.currentThread().isInterrupted()
                ? "Interrupted while waiting for an entry of cache '%s'"
                    .formatted(definition.name())
                : "An entry of cache '%s' stayed locked by a processor or writer for %d ms (lease.wait)"
                    .formatted(definition.name(), definition.settings().leaseWait().toMillis())));
    if (step.intent.condition == Condition.BLIND) {
      gateway.write(Write.removal(step.redisKey));
    }
  }

  /**
   * Asks Redis for the locks, runs the steps that got theirs, and tells whether any got further.
   */
  private boolean lockAndRun(List<Step<K, V>> steps, boolean bulk, long start) {
    List<Op> asks = new ArrayList<>(steps.size());
    steps.forEach(step -> asks.add(new Lock(step.redisKey, leases.millis())));
    List<Reply> replies = gateway.write(asks);
    List<Step<K, V>> locked = new ArrayList<>(steps.size());
    List<Step<K, V>> unreachable = new ArrayList<>(0);
    boolean progress = false;
    for (int i = 0; i < steps.size(); i++) {
      Step<K, V> step = steps.get(i);
      Reply reply = replies.get(i);
      step.reply = reply;
      if (reply.applied()) {
        step.lease = leases.keep(step.redisKey, reply);
        locked.add(step);
      } else if (reply.failure() != null) {
        unreachable.add(step);
      } else if (leases.heldByCaller(step.redisKey, reply)) {
        step.fail(
            new CacheException(
                "A processor or writer of cache '%s' made a call that waits for its own entry"
                    .formatted(definition.name())));
      } else {
        continue;
      }
      progress = true;
    }
    if (!locked.isEmpty()) {
      runLocked(locked, bulk, start, true);
    }
    if (!unreachable.isEmpty()) {
      runWithoutRedis(unreachable, bulk);
    }
    return progress;
  }

  private void runLocked(List<Step<K, V>> steps, boolean bulk, long start, boolean mayPass) {
    boolean decided = false;
    try {
      for (Step<K, V> step : steps) {
        try {
          decisions.decide(step, requireNonNull(step.reply).found());
        } catch (RuntimeException e) {
          step.fail(e);
        }
      }
      if (writer != null) {
        writer.write(steps, bulk);
      }
      decided = true;
      // A listener runs after the commit, and may itself want the lock.
      if (mayPass
          && steps.size() == 1
          && !commits.heard()
          && queue.contended(steps.get(0).redisKey)) {
        commitAndPass(steps.get(0), start);
      } else {
        commits.commit(steps, start);
      }
    } finally {
      steps.forEach(step -> leases.forget(requireNonNull(step.lease)));
      if (!decided) {
        gateway.write(
            steps.stream().map(step -> requireNonNull(step.lease).release(Life.KEEP)).toList());
      }
    }
  }

  private void commitAndPass(Step<K, V> step, long start) {
    long askedAt = System.nanoTime();
    List<Reply> replies =
        commits.commit(List.of(step), List.of(new Lock(step.redisKey, leases.millis())), start);
    if (replies.get(1).applied()) {
      queue.pass(
          step.redisKey,
          new LockQueue.Passed(replies.get(1), askedAt, replies.get(0).notes(Reply.AWAITED)));
    }
  }

  /**
   * A blind write that is allowed to go on still reaches the writer, so the debts date from after
   * it.
   */
  private void runWithoutRedis(List<Step<K, V>> steps, boolean bulk) {
    for (Step<K, V> step : steps) {
      step.outcome = commits.failed(step, requireNonNull(step.reply).failure());
      step.plan = step.outcome == null ? Plan.NOTHING : step.plan;
    }
    try {
      if (writer != null) {
        writer.write(steps, bulk);
      }
    } finally {
      for (Step<K, V> step : steps) {
        step.intent.standIn(step.redisKey).ifPresent(gateway::owe);
      }
    }
  }
}
