package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Owed.Reach;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/** Holds, which keep keys empty while a transaction changes their rows. */
public final class HoldOps {
  private static final Routine HOLD = Part.HOLDS.routine("hold");
  private static final Routine END_HOLD = Part.HOLDS.routine("end_hold");
  private static final Routine PUT_SINCE = Part.HOLDS.routine("put_since");
  private static final Routine LAST_CHANGE = Part.HOLDS.routine("last_change");
  private static final Routine HOLD_ALL = Part.HOLDS.routine("hold_all");

  private HoldOps() {}

  /** Removes the entry and keeps its key empty. The stamp is the hold's token. */
  public record Hold(RedisKey key, long millis, boolean showsRecord) implements Op.Changing {
    @Override
    public Routine routine() {
      return HOLD;
    }

    @Override
    public void operands(Operands out) {
      out.add(millis);
    }
  }

  /** Gives up a hold, and stores the content if no other writer came near. Otherwise REFUSED. */
  public record EndHold(RedisKey key, Content content, long token) implements Op.Changing {
    @Override
    public Routine routine() {
      return END_HOLD;
    }

    @Override
    public void operands(Operands out) {
      out.add(token);
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(
          new Owed.Operation(new EndHold(key, Content.NONE, token)),
          new Owed.Entry(key, Reach.LOADED_OR_OLDER));
    }
  }

  /**
   * A transaction's write of a key that it did not hold. It stores the content if the journal shows
   * no change since the transaction began, and otherwise removes the entry and is REFUSED.
   */
  public record PutSince(RedisKey key, Content content, long began, boolean showsRecord)
      implements Op.Changing {
    @Override
    public Routine routine() {
      return PUT_SINCE;
    }

    @Override
    public void operands(Operands out) {
      out.add(began);
    }
  }

  /** The stamp is the latest time at which the key can have changed. BUSY if it is held. */
  public record LastChange(RedisKey key) implements Op.OnKey {
    @Override
    public Routine routine() {
      return LAST_CHANGE;
    }
  }

  /** Clears, and refuses loads for this long. With 0 it ends that hold. */
  public record HoldAll(Partition partition, long token, long millis) implements Op {
    @Override
    public Routine routine() {
      return HOLD_ALL;
    }

    @Override
    public void operands(Operands out) {
      out.add(millis);
    }

    @Override
    public Content content() {
      return Content.ofId(token);
    }

    @Override
    public boolean invalidates() {
      return true;
    }

    @Override
    public List<Owed> ifFailed() {
      Owed entries = new Owed.Everything(partition, Reach.LOADED_OR_OLDER);
      return millis == 0 ? List.of(entries, new Owed.Operation(this)) : List.of(entries);
    }
  }
}
