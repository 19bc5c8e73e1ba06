package dev.keystamp.internal.engine.outage;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Owed;
import java.util.List;
import java.util.Map;

/** How a cache's debts reach Redis. */
interface Payments {
  /** Pays debts of one partition, and returns those that failed with the reason for each. */
  Map<Debt, RedisAccessException> pay(Partition partition, List<Debt> debts);

  /** Whether the cache's partitions are known. This may ask Redis. */
  boolean placed();

  /** What was owed before Redis first answered, in the partitions that it belongs to. */
  List<Owed> place(Owed early);
}
