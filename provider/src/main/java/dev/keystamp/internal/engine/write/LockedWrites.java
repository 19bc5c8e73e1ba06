package dev.keystamp.internal.engine.write;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent.Precondition;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.LockOps.Lock;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.WriteOps.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.cache.CacheException;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/**
 * Runs edits under their keys' locks: one round trip locks and reads, and a second commits. A bulk
 * call never waits for a lock while it holds another, so two of them cannot deadlock.
 */
public final class LockedWrites<K, V> {
  /** How long a JVM holds back its own queue, so that another JVM's waiter gets a turn. */
  private static final long COURTESY_NANOS = 200_000;

  final Decisions<K, V> decisions;
  private final CacheDefinition<K, V> definition;
  private final Gateway gateway;
  private final Leases leases;
  private final WakeUps wakeUps;
  private final Commits<K, V> commits;
  private final MonotonicClock clock;
  private final @Nullable WriteThrough<K, V> writer;
  private final LockQueue queue;
  private final long patienceNanos;

  /** An edit that has its lock, and the live entry that the lock showed. */
  private record Locked<K, V>(Edit<K, V> edit, Leases.HeldLease lock, @Nullable Envelope found) {}

  public LockedWrites(
      CacheDefinition<K, V> definition,
      Gateway gateway,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Leases leases,
      WakeUps wakeUps,
      Commits<K, V> commits,
      MonotonicClock clock) {
    this.definition = definition;
    this.gateway = gateway;
    this.leases = leases;
    this.wakeUps = wakeUps;
    this.commits = commits;
    this.clock = clock;
    this.decisions = new Decisions<>(definition, codec, statistics);
    CacheWriter<K, V> through = definition.writeThrough();
    this.writer = through == null ? null : new WriteThrough<>(through);
    this.queue = new LockQueue(gateway);
    this.patienceNanos = TimeUnit.NANOSECONDS.convert(definition.settings().leaseWait());
  }

  /** Runs those of the edits that are not finished, until they are. */
  void finish(List<Edit<K, V>> edits, boolean bulk, long start) {
    List<Edit<K, V>> left = new ArrayList<>(edits);
    left.removeIf(Edit::finished);
    while (!left.isEmpty()) {
      if (left.size() == 1 || !runFree(left, bulk, start)) {
        runWaiting(left.get(0), bulk, start);
      }
      left.removeIf(Edit::finished);
    }
  }

  /** The same for one edit that is no bulk call's. */
  void finish(Edit<K, V> edit, long start) {
    while (!edit.finished()) {
      runWaiting(edit, false, start);
    }
  }

  /** Runs the edits whose locks are free, and tells whether there were any. */
  private boolean runFree(List<Edit<K, V>> edits, boolean bulk, long start) {
    List<Edit<K, V>> queued = new ArrayList<>(edits.size());
    for (Edit<K, V> edit : edits) {
      if (queue.enter(edit.key, 0)) {
        queued.add(edit);
      }
    }
    try {
      return lockAndRun(queued, bulk, start);
    } finally {
      queued.forEach(edit -> queue.leave(edit.key));
    }
  }

  private void runWaiting(Edit<K, V> edit, boolean bulk, long start) {
    long began = clock.nanos();
    if (!queue.enter(edit.key, patienceNanos)) {
      giveUp(edit);
      return;
    }
    try {
      LockQueue.Passed passed = queue.take(edit.key, began);
      if (passed != null) {
        runLocked(List.of(locked(edit, passed.grant())), bulk, start, !passed.last());
      } else if (!lockAndRun(List.of(edit), bulk, start)) {
        awaitLock(edit, bulk, start, patienceNanos - (clock.nanos() - began));
      }
    } finally {
      queue.leave(edit.key);
    }
  }

  private void awaitLock(Edit<K, V> edit, boolean bulk, long start, long nanos) {
    try (WakeUps.LeaseWait wait = wakeUps.begin(Duration.ofNanos(nanos))) {
      while (!wait.over()) {
        wait.pause(edit.key);
        if (lockAndRun(List.of(edit), bulk, start)) {
          return;
        }
      }
    }
    giveUp(edit);
  }

  private void giveUp(Edit<K, V> edit) {
    edit.fail(
        new CacheException(
            Thread.currentThread().isInterrupted()
                ? "Interrupted while waiting for an entry of cache '%s'"
                    .formatted(definition.name())
                : "An entry of cache '%s' stayed locked by a processor or writer for %d ms (lease.wait)"
                    .formatted(definition.name(), definition.settings().leaseWait().toMillis())));
    if (edit.intent.condition == Precondition.BLIND) {
      gateway.write(Write.removal(edit.key));
    }
  }

  /**
   * Asks Redis for the locks, runs the edits that got theirs, and tells whether any got further.
   */
  private boolean lockAndRun(List<Edit<K, V>> edits, boolean bulk, long start) {
    List<Op> asks = new ArrayList<>(edits.size());
    for (int i = 0; i < edits.size(); i++) {
      asks.add(new Lock(edits.get(i).key, leases.millis()));
    }
    List<Reply> replies = gateway.write(asks);
    List<Locked<K, V>> granted = new ArrayList<>(edits.size());
    List<Edit<K, V>> unreachable = new ArrayList<>(0);
    boolean progress = false;
    for (int i = 0; i < edits.size(); i++) {
      Edit<K, V> edit = edits.get(i);
      Reply reply = replies.get(i);
      if (reply.applied()) {
        granted.add(locked(edit, reply));
      } else if (reply.failure() != null) {
        edit.conclude(commits.conclusions.ofFailure(edit, reply.failure()));
        unreachable.add(edit);
      } else if (leases.heldByCaller(edit.key, reply)) {
        edit.fail(
            new CacheException(
                "A processor or writer of cache '%s' made a call that waits for its own entry"
                    .formatted(definition.name())));
      }
      progress |= reply.applied() || edit.finished();
    }
    if (!granted.isEmpty()) {
      runLocked(granted, bulk, start, true);
    }
    if (!unreachable.isEmpty()) {
      runWithoutRedis(unreachable, bulk);
    }
    return progress;
  }

  private Locked<K, V> locked(Edit<K, V> edit, Reply grant) {
    return new Locked<>(edit, leases.keep(edit.key, grant), grant.found());
  }

  private void runLocked(List<Locked<K, V>> granted, boolean bulk, long start, boolean mayPass) {
    boolean decided = false;
    try {
      List<Step<K, V>> steps = new ArrayList<>(granted.size());
      for (int i = 0; i < granted.size(); i++) {
        Locked<K, V> each = granted.get(i);
        steps.add(decisions.decide(each.edit, each.found, each.lock));
      }
      steps = writer == null ? steps : writer.write(steps, bulk);
      decided = true;
      if (steps.size() == 1) {
        commitOne(steps, start, mayPass);
      } else {
        commits.commit(steps, null, start);
      }
    } catch (Throwable unexpected) {
      granted.forEach(each -> leases.forget(each.lock));
      if (!decided) {
        gateway.write(granted.stream().map(each -> each.lock.release(Life.KEEP)).toList());
      }
      throw unexpected;
    }
  }

  /** Asks for the next lock in the same round trip, if another thread of this JVM waits for it. */
  private void commitOne(List<Step<K, V>> step, long start, boolean mayPass) {
    RedisKey key = step.get(0).edit().key;
    // A listener runs after the commit, and may itself want the lock.
    boolean passes = mayPass && !commits.heard() && queue.contended(key);
    long askedAt = passes ? clock.nanos() : 0;
    List<Reply> replies =
        commits.commit(step, passes ? new Lock(key, leases.millis()) : null, start);
    boolean awaited = replies.get(0).notes(Reply.AWAITED);
    if (passes && replies.get(1).applied()) {
      queue.pass(key, new LockQueue.Passed(replies.get(1), askedAt, awaited));
    }
    if (awaited && queue.contended(key)) {
      LockSupport.parkNanos(COURTESY_NANOS);
    }
  }

  /**
   * A blind write that is allowed to go on still reaches the writer, so the debts date from after
   * it.
   */
  private void runWithoutRedis(List<Edit<K, V>> edits, boolean bulk) {
    try {
      if (writer != null) {
        writer.write(
            edits.stream()
                .filter(Edit::succeeded)
                .map(edit -> decisions.decide(edit, null, null))
                .toList(),
            bulk);
      }
    } finally {
      edits.forEach(commits.conclusions::oweFor);
    }
  }
}
