package dev.keystamp.internal.engine.scan;

import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Partition;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Deletes the entries that the clears of one cache have hidden. */
public final class Sweeper {
  final Store store;
  private final BackgroundSweeps background;
  final FailoverPatience patience;

  /** Keeps a sweep in the background from deleting entries that a caller is about to count. */
  final ReentrantLock deleting = new ReentrantLock(true);

  public Sweeper(Store store, BackgroundSweeps background, FailoverPatience patience) {
    this.store = store;
    this.background = background;
    this.patience = patience;
    background.opened(this);
  }

  /** Has the cache swept in the background. */
  public void request() {
    background.request(this);
  }

  /**
   * Runs a clear, sweeps at once, and counts the entries of the epochs that it ended.
   *
   * @param destroy also deletes all bookkeeping, and sweeps partitions that show no litter, as
   *     after a lost control record
   */
  long clearAndCount(Supplier<Map<Partition, Long>> clear, boolean destroy) {
    deleting.lock();
    try {
      Map<Partition, Long> ended = clear.get();
      Map<Partition, Long> epochs = epochsOf(store.controls(), destroy);
      SweepWalk sweep = new SweepWalk(store, epochs, ended, destroy);
      while (!sweep.finished()) {
        patience.persist(sweep::step);
      }
      return sweep.counted();
    } finally {
      deleting.unlock();
    }
  }

  /** The littered partitions that can be reached, each with its epoch. */
  Map<Partition, Long> littered() {
    return epochsOf(store.controls(leftForLater -> {}), false);
  }

  private static Map<Partition, Long> epochsOf(Map<Partition, Control> controls, boolean all) {
    Map<Partition, Long> epochs = new HashMap<>();
    controls.forEach(
        (partition, control) -> {
          if (all || control.littered()) {
            epochs.put(partition, control.epoch());
          }
        });
    return epochs;
  }

  /** A sweep that was requested goes on. */
  public void close() {
    background.closed(this);
  }
}
