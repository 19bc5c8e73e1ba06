package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/** Operations on index keys. */
@SuppressWarnings("ArrayRecordComponent")
public final class IndexOps {
  private static final Routine REMOVE_IF_LISTED = Part.INDEXES.routine("remove_if_listed");
  private static final Routine PRUNE = Part.INDEXES.routine("prune");
  private static final Routine FENCE = Part.INDEXES.routine("fence");
  private static final Routine DISOWN = Part.INDEXES.routine("disown");

  private static final Routine HOLD_GROUP = Part.INDEXES.routine("hold_group");
  private static final Routine SHED = Part.INDEXES.routine("shed");
  private static final Routine BEGIN_LOAD_BY = Part.INDEXES.routine("begin_load_by");
  private static final Routine NOTE_MISSING = Part.INDEXES.routine("note_missing");

  private IndexOps() {}

  /** An operation whose body is an index key. */
  public interface OnIndexKey extends Op {
    byte[] indexKey();

    @Override
    default Content content() {
      return Content.ofIndexKey(indexKey());
    }
  }

  /** A step in the removal of a group, which is owed whole if the step fails. */
  public interface RemovingGroup extends OnIndexKey {
    @Override
    default boolean invalidates() {
      return true;
    }

    @Override
    default List<Owed> ifFailed() {
      return List.of(new Owed.Group(partition(), new Bytes(indexKey())));
    }
  }

  /** Removes the entry if it has the index key, and is otherwise REFUSED. */
  public record RemoveIfListed(RedisKey key, byte[] indexKey, boolean showsRecord)
      implements Op.Changing, OnIndexKey {
    @Override
    public Routine routine() {
      return REMOVE_IF_LISTED;
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(new Owed.Group(partition(), new Bytes(indexKey)));
    }
  }

  /** Takes the key out of an index key that its entry no longer has. */
  public record Prune(RedisKey key, byte[] indexKey) implements Op.OnKey, OnIndexKey {
    @Override
    public Routine routine() {
      return PRUNE;
    }
  }

  /**
   * Voids the loads in flight that turn out to have this index key. CLEARED_INSTEAD if some entries
   * were written without the index.
   */
  public record Fence(Partition partition, byte[] indexKey) implements RemovingGroup {
    @Override
    public Routine routine() {
      return FENCE;
    }
  }

  /**
   * Drops what near caches hold under an index key and, unless that is all, removes a unique key's
   * owner.
   */
  public record Disown(Partition partition, byte[] indexKey, boolean nearOnly)
      implements RemovingGroup {
    @Override
    public Routine routine() {
      return DISOWN;
    }

    @Override
    public void operands(Operands out) {
      out.add(nearOnly);
    }
  }

  /**
   * Removes the entries that have an index key, and refuses to fill any for this long. With 0 it
   * ends that hold. MORE_DUE if it may have left entries, and must be sent again. CLEARED_INSTEAD
   * as for a {@link Fence}.
   *
   * @param id tells this holder from others; below 2^53
   */
  public record HoldGroup(Partition partition, byte[] indexKey, long id, long millis)
      implements RemovingGroup {
    @Override
    public Routine routine() {
      return HOLD_GROUP;
    }

    @Override
    public void operands(Operands out) {
      out.add(id).add(millis);
    }
  }

  /**
   * Drops a group's members whose entries are gone, in one step from this rank. MORE_DUE with the
   * rank to go on from as the stamp.
   */
  public record Shed(Partition partition, byte[] indexKey, long rank) implements OnIndexKey {
    @Override
    public Routine routine() {
      return SHED;
    }

    @Override
    public void operands(Operands out) {
      out.add(rank);
    }
  }

  /**
   * Starts the journal for a load by secondary key. The stamp is the time at which it begins.
   * PRESENT if the key holds a missing row that no change has put in doubt.
   */
  public record BeginLoadBy(RedisKey key, long absentMillis) implements Op.OnKey {
    @Override
    public Routine routine() {
      return BEGIN_LOAD_BY;
    }

    @Override
    public void operands(Operands out) {
      out.add(absentMillis);
    }
  }

  /** Remembers that such a load found no row, unless any key has changed since it began. */
  public record NoteMissing(RedisKey key, long began, long millis) implements Op.OnKey {
    @Override
    public Routine routine() {
      return NOTE_MISSING;
    }

    @Override
    public void operands(Operands out) {
      out.add(began).add(millis);
    }
  }
}
