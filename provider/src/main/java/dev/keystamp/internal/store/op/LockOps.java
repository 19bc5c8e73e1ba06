package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Owed.Reach;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/**
 * Locks, and the upkeep of any lease. A deadline is the caller's last word on when its lease ends,
 * in the server's microseconds.
 */
public final class LockOps {
  private static final Routine LOCK = Part.LOCKS.routine("lock");
  private static final Routine WRITE_LOCKED = Part.LOCKS.routine("write_locked");
  private static final Routine RENEW = Part.LOCKS.routine("renew");
  private static final Routine RELEASE = Part.LOCKS.routine("release");

  private LockOps() {}

  /** Takes a lock. The stamp is its token or, if BUSY, that of the lease in the way. */
  public record Lock(RedisKey key, long millis) implements Op.OnKey {
    @Override
    public Routine routine() {
      return LOCK;
    }

    @Override
    public void operands(Operands out) {
      out.add(millis);
    }

    @Override
    public boolean showsRecord() {
      return true;
    }
  }

  /**
   * Writes and unlocks. REFUSED if a write has voided the lock, and LOST if it ran out. If the
   * content was made from a row that was read through, whatever voids a load does too.
   */
  public record WriteLocked(
      RedisKey key, Content content, long token, long deadline, boolean readThrough)
      implements Op.Changing {
    @Override
    public Routine routine() {
      return WRITE_LOCKED;
    }

    @Override
    public void operands(Operands out) {
      out.add(token).add(deadline).add(readThrough);
    }

    /** Only the caller knows whether the source has changed, and a written entry has to go too. */
    @Override
    public List<Owed> ifFailed() {
      return List.of(
          new Owed.Operation(new Release(key, token, Life.KEEP)),
          new Owed.Entry(key, Reach.LOADED));
    }
  }

  /** Lengthens a lease, with the same refusals. */
  public record Renew(RedisKey key, long token, long deadline, long millis) implements Op.OnKey {
    @Override
    public Routine routine() {
      return RENEW;
    }

    @Override
    public void operands(Operands out) {
      out.add(token).add(deadline).add(millis);
    }
  }

  /** Gives up a lease, and sets the entry's life unless that is {@link Life#KEEP}. */
  public record Release(RedisKey key, long token, long life) implements Op.OnKey {
    @Override
    public Routine routine() {
      return RELEASE;
    }

    @Override
    public void operands(Operands out) {
      out.add(token).add(life);
    }

    @Override
    public boolean invalidates() {
      return life != Life.KEEP;
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of(new Owed.Operation(new Release(key, token, Life.KEEP)));
    }
  }
}
