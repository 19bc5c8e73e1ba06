package dev.keystamp.internal.engine.read;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.RecentChanges;
import dev.keystamp.internal.store.layout.RecentChanges.Memory;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.observe.MissCause;

/** Says why a look-up missed, from what this JVM knows without asking anybody. */
final class Misses {
  private Misses() {}

  static MissCause causeOf(Reading<?> miss, MonotonicClock clock) {
    return switch (miss.result()) {
      case AWAY -> MissCause.OUTAGE;
      case ABSENT -> MissCause.NO_ROW;
      default -> miss.version() == 0 ? remembered(miss.redisKey(), clock) : MissCause.UNDECODABLE;
    };
  }

  private static MissCause remembered(RedisKey key, MonotonicClock clock) {
    Memory memory = key.partition().changes().recall(key);
    if (memory.changedAt() == 0) {
      return MissCause.UNKNOWN;
    }
    if (memory.endsAt() == RecentChanges.REMOVED) {
      return MissCause.INVALIDATED;
    }
    long emptied = Math.max(memory.clearedAt(), memory.restoredAt());
    if (emptied >= memory.changedAt() && emptied < memory.endsAt()) {
      return emptied == memory.clearedAt() ? MissCause.CLEARED : MissCause.FAILOVER;
    }
    // The clock is only a lower bound, which lags by a round trip and its allowance for drift.
    long now = key.partition().clock().atLeast(clock.nanos());
    long lag = 1000 + (now - memory.changedAt()) / 1000;
    return memory.endsAt() <= now + lag ? MissCause.EXPIRED : MissCause.UNKNOWN;
  }
}
