package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Routine.Part;

/** Operations that bring expiries to listeners. */
public final class ExpiryOps {
  private static final Routine WATCH = Part.EXPIRIES.routine("watch");
  private static final Routine REAP = Part.EXPIRIES.routine("reap");

  private ExpiryOps() {}

  /** Arranges for an existing entry's expiry to be reported. */
  public record Watch(RedisKey key) implements Op.OnKey {
    @Override
    public Routine routine() {
      return WATCH;
    }
  }

  /** Reports expired entries. MORE_DUE if it may have left some. */
  public record Reap(Partition partition) implements Op {
    @Override
    public Routine routine() {
      return REAP;
    }
  }
}
