package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Owed.Reach;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/**
 * Operations that make a failed call good, and leave later writes alone. Each may run twice. A time
 * is the server's, and no earlier than the start of the failed call.
 */
public final class RepairOps {
  private static final Routine REPAIR = Part.REPAIRS.routine("repair");
  private static final Routine REPAIR_LISTED = Part.REPAIRS.routine("repair_listed");
  private static final Routine REPAIR_ALL = Part.REPAIRS.routine("repair_all");
  private static final Routine DROP_LOADED = Part.REPAIRS.routine("drop_loaded");

  private RepairOps() {}

  /** An operation that is APPLIED if it removed what the key had, and otherwise REFUSED. */
  public interface Repairing extends Op.Changing {
    @Override
    default List<Owed> ifFailed() {
      return List.of();
    }
  }

  /**
   * Removes an entry that was loaded, or written by that time, and voids the key's load.
   *
   * @param time 0 to spare every written entry
   */
  public record Repair(RedisKey key, long time, long belowSource) implements Repairing {
    @Override
    public Routine routine() {
      return REPAIR;
    }

    @Override
    public void operands(Operands out) {
      out.add(time).add(belowSource >> 32).add(belowSource & 0xffffffffL);
    }
  }

  /** The same, for an entry that has this index key. */
  public record RepairListed(RedisKey key, Bytes indexKey, long time) implements Repairing {
    @Override
    public Routine routine() {
      return REPAIR_LISTED;
    }

    @Override
    public void operands(Operands out) {
      out.add(time);
    }

    @Override
    public Content content() {
      return Content.ofName(indexKey.array());
    }
  }

  /** Removes an entry that was loaded. A load in flight goes on. */
  public record DropLoaded(RedisKey key) implements Repairing {
    @Override
    public Routine routine() {
      return DROP_LOADED;
    }
  }

  /**
   * Raises a partition's floor and voids its loads in flight, unless that has been done, or an
   * epoch has begun, since that time.
   */
  public record RepairAll(Partition partition, Reach reach, long time) implements Op {
    @Override
    public Routine routine() {
      return REPAIR_ALL;
    }

    @Override
    public void operands(Operands out) {
      out.add(time).add(reach == Reach.LOADED_OR_OLDER);
    }

    @Override
    public boolean invalidates() {
      return true;
    }
  }
}
