package dev.keystamp.internal.engine.scan;

import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.ClearOps;
import dev.keystamp.internal.store.op.IndexOps.Shed;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * One walk that deletes what clears have hidden, in any number of caches. A step is a round trip.
 */
final class SweepWalk {
  /** Few keys a script, since a sweep knows nothing of the size of their values. */
  private static final int KEYS_A_STEP = 64;

  private final Store store;
  private final Map<Partition, Long> epochs;
  private final Map<Partition, Long> countedEpochs;
  private final boolean destroy;
  private final Pages pages;
  private final Deque<Op> due = new ArrayDeque<>();
  private long counted;
  private boolean finished;

  /**
   * Sends nothing yet.
   *
   * @param store that of any of the caches
   * @param epochs the partitions to sweep, each with its present epoch
   * @param countedEpochs the ended epochs whose entries are to be counted
   * @param destroy whether all bookkeeping goes too
   */
  SweepWalk(
      Store store,
      Map<Partition, Long> epochs,
      Map<Partition, Long> countedEpochs,
      boolean destroy) {
    this.store = store;
    this.epochs = epochs;
    this.countedEpochs = countedEpochs;
    this.destroy = destroy;
    this.pages = store.allKeys(List.copyOf(epochs.keySet()));
    this.finished = epochs.isEmpty();
  }

  boolean finished() {
    return finished;
  }

  long counted() {
    return counted;
  }

  /** The operations that the next step sends. */
  List<Op> nextOps() {
    return due.stream().limit(KEYS_A_STEP).toList();
  }

  /** Takes a step, and tells whether there are more. One that throws can be tried again. */
  boolean step() {
    if (!due.isEmpty()) {
      send(nextOps());
    } else if (!pages.finished()) {
      pages.next().forEach(this::plan);
    } else {
      store
          .write(
              epochs.entrySet().stream()
                  .map(e -> new ClearOps.Swept(e.getKey(), e.getValue()))
                  .toList())
          .forEach(Reply::orThrow);
      finished = true;
    }
    return !finished;
  }

  private void plan(RedisKey key) {
    Partition partition = key.partition();
    if (partition.holdsEntry(key.bytes().array())) {
      due.add(new ClearOps.Sweep(key, countedEpochs.getOrDefault(partition, 0L)));
    } else if (destroy) {
      due.add(new ClearOps.Discard(partition, key.name()));
    } else if (IndexName.isGroup(key.name())) {
      // A group may list entries that Redis has evicted, from which no record leads to it.
      due.add(new Shed(partition, key.name(), 0));
    }
  }

  private void send(List<Op> ops) {
    List<Reply> replies = store.write(ops);
    counted += replies.stream().filter(reply -> reply.status() == Reply.Status.COUNTED).count();
    for (Reply reply : replies) {
      reply.orThrow();
      if (due.remove() instanceof Shed shed && reply.status() == Reply.Status.MORE_DUE) {
        due.add(new Shed(shed.partition(), shed.indexKey(), reply.stamp()));
      }
    }
  }
}
