package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/** Operations on index keys. */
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

  /** Removes the entry if it has the index key, and is otherwise REFUSED. */
  @SuppressWarnings("ArrayRecordComponent")
  public record RemoveIfListed(RedisKey key, byte[] indexKey, boolean showsRecord)
      implements Op.Changing {
    @Override
    public Routine routine() {
      return REMOVE_IF_LISTED;
    }

    @Override
    public Content content() {
      return Content.ofIndexKey(indexKey);
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(new Owed.Group(partition(), new Bytes(indexKey)));
    }
  }

  /** Takes the key out of an index key that its entry no longer has. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Prune(RedisKey key, byte[] indexKey) implements Op.OnKey {
    @Override
    public Routine routine() {
      return PRUNE;
    }

    @Override
    public Content content() {
      return Content.ofIndexKey(indexKey);
    }
  }

  /**
   * Voids the loads in flight that turn out to have this index key. CLEARED_INSTEAD if some entries
   * were written without the index.
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Fence(Partition partition, byte[] indexKey) implements Op {
    @Override
    public Routine routine() {
      return FENCE;
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(new Owed.Group(partition, new Bytes(indexKey)));
    }

    @Override
    public Content content() {
      return Content.ofIndexKey(indexKey);
    }

    @Override
    public boolean invalidates() {
      return true;
    }
  }

  /**
   * Drops what near caches hold under an index key and, unless that is all, removes a unique key's
   * owner.
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Disown(Partition partition, byte[] indexKey, boolean nearOnly) implements Op {
    @Override
    public Routine routine() {
      return DISOWN;
    }

    @Override
    public void operands(Operands out) {
      out.add(nearOnly);
    }

    @Override
    public Content content() {
      return Content.ofIndexKey(indexKey);
    }

    @Override
    public boolean invalidates() {
      return true;
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(new Owed.Group(partition, new Bytes(indexKey)));
    }
  }

  /**
   * Removes the entries that have an index key, and refuses to fill any for this long. With 0 it
   * ends that hold. MORE_DUE if it may have left entries, and must be sent again. CLEARED_INSTEAD
   * as for a {@link Fence}.
   *
   * @param id tells this holder from others; below 2^53
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record HoldGroup(Partition partition, byte[] indexKey, long id, long millis)
      implements Op {
    @Override
    public Routine routine() {
      return HOLD_GROUP;
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(new Owed.Group(partition, new Bytes(indexKey)));
    }

    @Override
    public void operands(Operands out) {
      out.add(id).add(millis);
    }

    @Override
    public Content content() {
      return Content.ofIndexKey(indexKey);
    }

    @Override
    public boolean invalidates() {
      return true;
    }
  }

  /**
   * Drops a group's members whose entries are gone, in one step from this rank. MORE_DUE with the
   * rank to go on from as the stamp.
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Shed(Partition partition, byte[] indexKey, long rank) implements Op {
    @Override
    public Routine routine() {
      return SHED;
    }

    @Override
    public void operands(Operands out) {
      out.add(rank);
    }

    @Override
    public Content content() {
      return Content.ofIndexKey(indexKey);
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
