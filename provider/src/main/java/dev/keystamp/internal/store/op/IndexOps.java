package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.IndexName;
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

  /** Voids the loads in flight. CLEARED_INSTEAD if some entries were written without the index. */
  public record Fence(Partition partition, IndexName index) implements Op {
    @Override
    public Routine routine() {
      return FENCE;
    }

    @Override
    public Content content() {
      return Content.ofName(index.listed());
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
}
