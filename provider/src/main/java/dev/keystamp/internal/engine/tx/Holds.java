package dev.keystamp.internal.engine.tx;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.event.ReportedWrites;
import dev.keystamp.internal.engine.load.ServerTimes;
import dev.keystamp.internal.engine.scan.Removals;
import dev.keystamp.internal.engine.scan.Sweeper;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.HoldOps.EndHold;
import dev.keystamp.internal.store.op.HoldOps.Hold;
import dev.keystamp.internal.store.op.HoldOps.HoldAll;
import dev.keystamp.internal.store.op.HoldOps.PutSince;
import dev.keystamp.internal.store.op.IndexOps.HoldGroup;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.spi.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cache's part in transactions: it holds what they change, and renews that until they end. */
public final class Holds<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(Holds.class);

  /**
   * A hold must outlast a pause of its JVM just before the commit, so it lasts this many leases.
   */
  private static final int LEASES = 12;

  /** How many steps of emptying a group go in one round trip. */
  private static final int GROUP_STEPS = 8;

  private final CacheDefinition<K, V> definition;
  private final Store store;
  private final ReportedWrites reported;
  private final ServerTimes times;
  private final Expiry expiry;
  private final Statistics statistics;
  private final Writes<K, V> writes;
  private final Removals<K, V> removals;
  private final Sweeper sweeper;
  private final MonotonicClock clock;
  private final Duration length;
  private final PeriodicTask renewals;

  /** The holds of a transaction that nobody can complete any more run out. */
  private final Set<Changes<K, V>> active =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  public Holds(
      CacheDefinition<K, V> definition,
      Store store,
      ReportedWrites reported,
      ServerTimes times,
      Expiry expiry,
      Statistics statistics,
      Writes<K, V> writes,
      Removals<K, V> removals,
      Sweeper sweeper,
      Scheduler scheduler) {
    this.definition = definition;
    this.store = store;
    this.reported = reported;
    this.times = times;
    this.expiry = expiry;
    this.statistics = statistics;
    this.writes = writes;
    this.removals = removals;
    this.sweeper = sweeper;
    this.clock = scheduler.clock();
    this.length = definition.settings().lease().multipliedBy(LEASES);
    this.renewals =
        scheduler.every(
            definition.settings().lease(), Lane.RENEWALS, () -> renew(length.dividedBy(4)));
  }

  boolean throwsOnOutage() {
    return definition.settings().onOutage() == CacheSettings.OnOutage.THROW;
  }

  /** Holds what has been noted since the last call, and returns a failure of Redis, if any. */
  @Nullable RedisAccessException hold(Changes<K, V> changes) {
    changes.talking.lock();
    try {
      if (changes.released) {
        return null;
      }
      if (active.add(changes)) {
        changes.heldAt = clock.nanos();
        renewals.start();
      }
      return hold(changes, changes.takeUnheld());
    } finally {
      changes.talking.unlock();
    }
  }

  /** Takes all holds again, since Redis may have lost them or never got them. */
  public void renewAll() {
    renew(Duration.ZERO);
  }

  private void renew(Duration age) {
    List<Changes<K, V>> all;
    synchronized (active) {
      all = List.copyOf(active);
    }
    for (Changes<K, V> changes : all) {
      // The roster calls this under its own lock, for which a transaction's first call may wait.
      if (!Deadline.after(store.timeout()).await(changes.talking::tryLock)) {
        continue;
      }
      try {
        long now = clock.nanos();
        if (!changes.released && now - changes.heldAt >= age.toNanos()) {
          changes.heldAt = now;
          hold(changes, changes.held());
        }
      } finally {
        changes.talking.unlock();
      }
    }
  }

  /** A key that is held already gets a second hold before its first ends, so there is no gap. */
  private @Nullable RedisAccessException hold(
      Changes<K, V> changes, Changes.ChangeSet<K, V> scope) {
    List<Op> ops = new ArrayList<>();
    List<Op> superseded = new ArrayList<>(0);
    for (Changes.OfKey<K, V> change : scope.keys()) {
      RedisKey redisKey = store.keyOf(change.name.array());
      ops.add(new Hold(redisKey, length.toMillis(), reported.wantOldValues()));
      if (change.token != 0) {
        superseded.add(new EndHold(redisKey, Content.NONE, change.token));
      }
    }
    ops.addAll(superseded);
    addWider(ops, changes, scope, length.toMillis());
    List<Reply> replies = send(ops);
    RedisAccessException failure =
        replies.stream().map(Reply::failure).filter(Objects::nonNull).findFirst().orElse(null);
    for (int i = 0; i < scope.keys().size(); i++) {
      Changes.OfKey<K, V> change = scope.keys().get(i);
      change.token = replies.get(i).applied() ? replies.get(i).stamp() : 0;
      change.existed |= replies.get(i).notes(Reply.EXISTED);
    }
    if (failure != null) {
      changes.heldAt = clock.nanos() - length.toNanos();
    }
    return failure;
  }

  private void addWider(
      List<Op> ops, Changes<K, V> changes, Changes.ChangeSet<K, V> scope, long millis) {
    if (!scope.everything() && scope.groups().isEmpty()) {
      return;
    }
    for (Partition partition : store.partitions()) {
      if (scope.everything()) {
        ops.add(new HoldAll(partition, changes.id, millis));
      }
      scope
          .groups()
          .forEach(
              group -> ops.add(new HoldGroup(partition, group.array(), changes.id + 1, millis)));
    }
  }

  /** Ends the holds, and makes the changes unless the transaction has rolled back. */
  void release(Changes<K, V> changes, Transaction.Outcome outcome) {
    changes.talking.lock();
    try {
      changes.released = true;
      active.remove(changes);
      release(
          changes,
          outcome == Transaction.Outcome.ROLLED_BACK ? changes.held() : changes.all(),
          outcome);
    } catch (RuntimeException e) {
      LOG.warn("Cache '{}' met a failure at the end of a transaction", definition.name(), e);
    } finally {
      changes.talking.unlock();
    }
  }

  private void release(
      Changes<K, V> changes, Changes.ChangeSet<K, V> scope, Transaction.Outcome outcome) {
    long start = statistics.start();
    boolean committed = outcome == Transaction.Outcome.COMMITTED;
    boolean writesThrough = committed && definition.writeThrough() != null;
    List<Op> ops = new ArrayList<>();
    for (Changes.OfKey<K, V> change : scope.keys()) {
      RedisKey redisKey = store.keyOf(change.name.array());
      Changes.Put<V> put = committed && !writesThrough ? change.put : null;
      Content content =
          put == null
              ? Content.NONE
              : expiry.ofLoad(put.encoded().asCopy(), put.terms().life(), false);
      if (change.token != 0) {
        ops.add(new EndHold(redisKey, content, change.token));
      } else if (put != null) {
        long began = times.at(redisKey.partition(), changes.beganNanos);
        redisKey.partition().keepJournal();
        ops.add(new PutSince(redisKey, content, began, reported.wantOldValues()));
      } else {
        ops.add(new Write(redisKey, content, reported.wantOldValues()));
      }
    }
    addWider(ops, changes, scope, 0);
    List<Reply> replies = send(ops);
    if (writesThrough) {
      scope.keys().forEach(change -> writes.apply(change.intent()));
    } else {
      count(scope.keys(), ops, replies, start);
    }
    if (outcome != Transaction.Outcome.ROLLED_BACK) {
      removals.invalidateAgainLater(
          scope.keys().stream()
              .filter(change -> change.put == null)
              .map(change -> change.key)
              .toList());
    }
  }

  private void count(
      List<Changes.OfKey<K, V>> keys, List<Op> ops, List<Reply> replies, long start) {
    int stored = 0;
    int removed = 0;
    for (int i = 0; i < keys.size(); i++) {
      if (replies.get(i).applied() && !ops.get(i).content().equals(Content.NONE)) {
        stored++;
      } else if (keys.get(i).existed || replies.get(i).notes(Reply.EXISTED)) {
        removed++;
      }
    }
    statistics.changed(keys.size(), 0, 0, stored, removed, start);
  }

  /** A large group is emptied in several steps, and a reply is that of its last. */
  private List<Reply> send(List<Op> ops) {
    List<Reply> replies = reported.writeUnattended(ops);
    List<Integer> unfinished = new ArrayList<>(0);
    for (int i = 0; i < ops.size(); i++) {
      if (ops.get(i) instanceof HoldAll
          || replies.get(i).status() == Reply.Status.CLEARED_INSTEAD) {
        sweeper.request();
      } else if (replies.get(i).status() == Reply.Status.MORE_DUE) {
        unfinished.add(i);
      }
    }
    while (!unfinished.isEmpty()) {
      List<Integer> again = unfinished;
      List<Op> steps =
          again.stream()
              .flatMap(i -> Collections.nCopies(GROUP_STEPS, ops.get(i)).stream())
              .toList();
      List<Reply> answers = reported.writeUnattended(steps);
      for (int n = 0; n < again.size(); n++) {
        replies.set(again.get(n), answers.get((n + 1) * GROUP_STEPS - 1));
      }
      unfinished =
          again.stream().filter(i -> replies.get(i).status() == Reply.Status.MORE_DUE).toList();
    }
    return replies;
  }

  public void close() {
    renewals.close();
  }
}
