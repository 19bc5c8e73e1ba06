package dev.keystamp.internal.engine.member;

import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.op.Op;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets all caches of a closing manager leave their partitions together, not one after another. */
public final class Departures {
  private final List<Op> ops = new ArrayList<>();
  private @Nullable Store anyStore;
  private volatile boolean collecting;

  /** From now on, caches that close leave their operations here. */
  public void collect() {
    collecting = true;
  }

  boolean collecting() {
    return collecting;
  }

  synchronized void add(Store store, List<Op> resignations) {
    if (ops.addAll(resignations)) {
      anyStore = store;
    }
  }

  /** Sends what was collected, and tells whether Redis has confirmed all of it. */
  public synchronized boolean send() {
    return anyStore == null
        || anyStore.write(ops).stream().allMatch(reply -> reply.failure() == null);
  }
}
