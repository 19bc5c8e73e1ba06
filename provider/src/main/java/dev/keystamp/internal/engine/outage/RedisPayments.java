package dev.keystamp.internal.engine.outage;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.IndexOps.Disown;
import dev.keystamp.internal.store.op.IndexOps.Fence;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Owed;
import dev.keystamp.internal.store.op.Owed.Reach;
import dev.keystamp.internal.store.op.RepairOps.Repair;
import dev.keystamp.internal.store.op.RepairOps.RepairAll;
import dev.keystamp.internal.store.op.RepairOps.RepairListed;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.TouchOps.Ping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Turns debts into operations, and their moments into times of the server's clock. */
final class RedisPayments implements Payments {
  private static final int READINGS = 3;
  private static final long READING_LASTS_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Both clocks follow a time service, so they run apart by less than one part in this many. */
  private static final long DRIFT = 20_000;

  /** The server's time in the answer to a question that was sent at that moment. */
  private record ClockReading(long serverTime, long askedAt) {
    /** A time that the server's clock had not passed at a moment, earlier or later. */
    long atMost(long moment) {
      long micros = Math.floorDiv(moment - askedAt, 1000);
      return serverTime + micros + Math.abs(micros) / DRIFT + 1;
    }
  }

  private final Store store;
  private final MonotonicClock clock;
  private final Function<List<? extends Op>, List<Reply>> send;
  private final Map<Partition, ClockReading> readings = new ConcurrentHashMap<>();

  RedisPayments(Store store, MonotonicClock clock, Function<List<? extends Op>, List<Reply>> send) {
    this.store = store;
    this.clock = clock;
    this.send = send;
  }

  @Override
  public Map<Debt, RedisAccessException> pay(Partition partition, List<Debt> debts) {
    Map<Debt, RedisAccessException> unpaid = new HashMap<>();
    List<Debt> single = new ArrayList<>(debts.size());
    int done = 0;
    try {
      ClockReading reading = readingOf(partition);
      for (Debt debt : debts) {
        if (debt.owed instanceof Owed.Group group) {
          repair(group, timeOf(debt, reading));
        } else {
          single.add(debt);
        }
        done++;
      }
      List<Reply> replies = send.apply(single.stream().map(debt -> opOf(debt, reading)).toList());
      for (int i = 0; i < replies.size(); i++) {
        RedisAccessException failure = replies.get(i).failure();
        if (failure != null) {
          unpaid.put(single.get(i), failure);
        } else if (single.get(i).owed instanceof Owed.Everything) {
          store.noteLitter();
        }
      }
    } catch (RedisAccessException e) {
      single.forEach(debt -> unpaid.put(debt, e));
      debts.subList(done, debts.size()).forEach(debt -> unpaid.put(debt, e));
    }
    return unpaid;
  }

  private static Op opOf(Debt debt, ClockReading reading) {
    long time = timeOf(debt, reading);
    if (debt.owed instanceof Owed.Entry entry) {
      return new Repair(entry.key(), entry.reach() == Reach.LOADED ? 0 : time, entry.belowSource());
    } else if (debt.owed instanceof Owed.Everything all) {
      return new RepairAll(all.partition(), all.reach(), time);
    }
    return ((Owed.Operation) debt.owed).op();
  }

  private void repair(Owed.Group group, long time) {
    Partition partition = group.partition();
    byte[] indexKey = group.indexKey().array();
    sendAll(List.of(new Fence(partition, indexKey)));
    Pages pages = store.listedBy(indexKey, List.of(partition));
    while (!pages.finished()) {
      sendAll(
          pages.next().stream().map(key -> new RepairListed(key, group.indexKey(), time)).toList());
    }
    sendAll(List.of(new Disown(partition, indexKey, /* nearOnly= */ true)));
  }

  private void sendAll(List<? extends Op> ops) {
    send.apply(ops).forEach(Reply::orThrow);
  }

  /**
   * An error towards a later time removes a write that came just after the failed call. One towards
   * an earlier time would leave what the call replaced. So this errs late, and by as little as the
   * quickest of a few round trips allows. What was known at the time of the call counts too, since
   * the clock may have been set back since, or be another server's.
   */
  private static long timeOf(Debt debt, ClockReading reading) {
    return Math.max(reading.atMost(debt.moment), debt.serverTime);
  }

  private ClockReading readingOf(Partition partition) {
    ClockReading best = readings.get(partition);
    if (best == null || clock.nanos() - best.askedAt > READING_LASTS_NANOS) {
      best = read(partition);
      for (int i = 1; i < READINGS; i++) {
        ClockReading next = read(partition);
        best = next.serverTime < best.atMost(next.askedAt) ? next : best;
      }
      readings.put(partition, best);
    }
    return best;
  }

  private ClockReading read(Partition partition) {
    long askedAt = clock.nanos();
    Reply reply = store.write(List.of(new Ping(partition))).get(0).orThrow();
    return new ClockReading(reply.receipt().now(), askedAt);
  }

  @Override
  public boolean placed() {
    return store.partitions().get(0).placed();
  }

  @Override
  public List<Owed> place(Owed early) {
    List<Owed> placed = new ArrayList<>();
    if (early instanceof Owed.Entry entry) {
      placed.add(
          new Owed.Entry(store.keyOf(entry.key().name()), entry.reach(), entry.belowSource()));
    } else if (early instanceof Owed.Group group) {
      store.partitions().forEach(each -> placed.add(new Owed.Group(each, group.indexKey())));
    } else if (early instanceof Owed.Everything all) {
      store.partitions().forEach(each -> placed.add(new Owed.Everything(each, all.reach())));
    }
    // No lease can have been taken that early, so no operation is left to give one up.
    return placed;
  }
}
