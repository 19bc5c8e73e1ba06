package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.LeaseRecords;
import dev.keystamp.internal.store.layout.Partition;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A manager's own leases, one for each node, and what it knows of other managers'. */
public final class NearLeases {
  private final LeaseRecords records;
  private final Supplier<String> jvmName;
  private final Scheduler scheduler;
  private final OtherLeases others;
  private final Map<String, LeaseKeeper> keepers = new ConcurrentHashMap<>();

  private final AtomicBoolean naming = new AtomicBoolean();
  private volatile String name = "process " + ProcessHandle.current().pid();

  /** Takes what finds the JVM's name for other JVMs' logs, which may block. */
  public NearLeases(LeaseRecords records, Supplier<String> jvmName, Scheduler scheduler) {
    this.records = records;
    this.jvmName = jvmName;
    this.scheduler = scheduler;
    this.others = new OtherLeases(records, scheduler.clock());
  }

  /** Comes before the first read of a near cache. */
  void prepare() {
    if (naming.compareAndSet(false, true)) {
      scheduler.execute(Lane.CHORES, () -> name = jvmName.get());
    }
  }

  LeaseKeeper keeperOf(Partition partition) {
    return keepers.computeIfAbsent(
        records.nodeOf(partition), node -> new LeaseKeeper(records, () -> name, scheduler));
  }

  OtherLeases others() {
    return others;
  }

  /**
   * Gives back the leases that no membership has.
   *
   * @param unnamed whether Redis has confirmed that the last memberships have left
   */
  public void releaseUnused(boolean unnamed) {
    keepers.values().forEach(keeper -> keeper.releaseIfUnused(unnamed));
  }
}
