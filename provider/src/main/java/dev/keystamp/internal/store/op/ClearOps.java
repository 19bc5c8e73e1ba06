package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Owed.Reach;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/** Operations that end an epoch, and delete what it has left. */
public final class ClearOps {
  private static final Routine CLEAR = Part.CLEARS.routine("clear");
  private static final Routine SWEEP = Part.CLEARS.routine("sweep");
  private static final Routine DISCARD = Part.CLEARS.routine("discard");
  private static final Routine SWEPT = Part.CLEARS.routine("swept");
  private static final Routine DROP = Part.CLEARS.routine("drop");

  private ClearOps() {}

  /**
   * Starts an epoch. The stamp is the one that ended, or 0 if that had no entries. With {@code
   * unlessHeard}, REFUSED while another JVM listens.
   */
  public record Clear(Partition partition, boolean unlessHeard) implements Op {
    @Override
    public Routine routine() {
      return CLEAR;
    }

    @Override
    public void operands(Operands out) {
      out.add(unlessHeard);
    }

    @Override
    public boolean invalidates() {
      return true;
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(new Owed.Everything(partition, Reach.LOADED_OR_OLDER));
    }
  }

  /** Deletes a record of an ended epoch. COUNTED if it was an entry of the given one. */
  public record Sweep(RedisKey key, long countedEpoch) implements Op.OnKey {
    @Override
    public Routine routine() {
      return SWEEP;
    }

    @Override
    public void operands(Operands out) {
      out.add(countedEpoch);
    }
  }

  /** Deletes the bookkeeping key with this name. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Discard(Partition partition, byte[] name) implements Op {
    @Override
    public Routine routine() {
      return DISCARD;
    }

    @Override
    public Content content() {
      return Content.ofName(name);
    }
  }

  /** Notes that a sweep, begun in this epoch, has finished. */
  public record Swept(Partition partition, long epoch) implements Op {
    @Override
    public Routine routine() {
      return SWEPT;
    }

    @Override
    public void operands(Operands out) {
      out.add(epoch);
    }
  }

  /** Deletes the control record if nothing depends on it. */
  public record Drop(Partition partition) implements Op {
    @Override
    public Routine routine() {
      return DROP;
    }
  }
}
