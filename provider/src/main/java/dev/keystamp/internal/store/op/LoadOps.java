package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/** The two ends of a load. A fill that a write has overtaken is REFUSED. */
public final class LoadOps {
  private static final Routine BEGIN_LOAD = Part.LOADS.routine("begin_load");
  private static final Routine FILL = Part.LOADS.routine("fill");
  private static final Routine FILL_SINCE = Part.LOADS.routine("fill_since");

  private LoadOps() {}

  /** An operation that stores a load's result. */
  public interface Filling extends Op.Changing {
    /** The server's time before which the load did not read its source. */
    long began();

    @Override
    default List<Owed> ifFailed() {
      return List.of();
    }
  }

  /**
   * Takes a load's lease, whose token is the stamp. PRESENT if there is no need, LOADING with its
   * token if another has it, BUSY if the key is locked, and HELD if it is held.
   *
   * @param awaited whether other loads are to wait for this one
   * @param ignoredVersion the version of an entry that does not satisfy the caller, or 0
   * @param reloads whether no entry does
   * @param heedsAbsence whether a remembered missing row does
   */
  public record BeginLoad(
      RedisKey key,
      boolean awaited,
      long millis,
      long ignoredVersion,
      boolean reloads,
      boolean heedsAbsence)
      implements Op.OnKey {
    @Override
    public Routine routine() {
      return BEGIN_LOAD;
    }

    @Override
    public void operands(Operands out) {
      out.add(awaited ? Envelope.Lease.LOAD : Envelope.Lease.FILL)
          .add(millis)
          .add(ignoredVersion)
          .add(reloads)
          .add(heedsAbsence);
    }

    @Override
    public boolean showsRecord() {
      return true;
    }
  }

  /** Stores a load's result if the key still has the token. */
  public record Fill(RedisKey key, Content content, long token, boolean showsRecord)
      implements Filling {
    @Override
    public Routine routine() {
      return FILL;
    }

    @Override
    public void operands(Operands out) {
      out.add(token);
    }

    @Override
    public long began() {
      return token;
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(new Owed.Operation(new LockOps.Release(key, token, Life.KEEP)));
    }
  }

  /**
   * Stores a load's result if the journal shows no change of the key since it began. PRESENT if
   * there is an entry, unless it overwrites.
   */
  public record FillSince(
      RedisKey key, Content content, long began, boolean overwrites, boolean showsRecord)
      implements Filling {
    @Override
    public Routine routine() {
      return FILL_SINCE;
    }

    @Override
    public void operands(Operands out) {
      out.add(began).add(overwrites);
    }
  }
}
