package dev.keystamp.internal.engine.stats;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;

/**
 * An exact counter for the path of a near hit, where even a {@link LongAdder}'s one atomic
 * instruction would show. The first thread to come to a cell owns it for good, and as its only
 * writer adds with a plain load and store. A thread whose cell is taken uses a {@code LongAdder}.
 */
final class ThreadCounter {
  private static final int CELLS = 64;

  /** A cell fills a cache line, so that no two threads write to one. */
  private static final int CELL_LONGS = 8;

  private static final int OWNER = 0;
  private static final int COUNT = 1;

  private final AtomicReferenceArray<AtomicLongArray> cells = new AtomicReferenceArray<>(CELLS);
  private final LongAdder others = new LongAdder();

  void add(long amount) {
    long thread = Thread.currentThread().getId();
    int index = (int) thread & (CELLS - 1);
    AtomicLongArray cell = cells.getPlain(index);
    if (cell != null && cell.getPlain(OWNER) == thread) {
      cell.setOpaque(COUNT, cell.getPlain(COUNT) + amount);
      return;
    }
    others.add(amount);
    if (cell == null) {
      AtomicLongArray own = new AtomicLongArray(CELL_LONGS);
      own.set(OWNER, thread);
      cells.compareAndSet(index, null, own);
    }
  }

  long sum() {
    long sum = others.sum();
    for (int i = 0; i < CELLS; i++) {
      AtomicLongArray cell = cells.get(i);
      sum += cell == null ? 0 : cell.get(COUNT);
    }
    return sum;
  }
}
