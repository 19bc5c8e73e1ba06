package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/** Operations that change no value. */
public final class TouchOps {
  private static final Routine TOUCH = Part.TOUCHES.routine("touch");
  private static final Routine PING = Part.TOUCHES.routine("ping");

  private TouchOps() {}

  /** Sets the life of the entry that has this version. */
  public record Touch(RedisKey key, long version, long life) implements Op.Changing {
    @Override
    public Routine routine() {
      return TOUCH;
    }

    @Override
    public void operands(Operands out) {
      out.add(version).add(life);
    }

    @Override
    public List<Owed> ifFailed() {
      return List.of();
    }
  }

  /** Reads the server's clock. The stamp is the epoch. */
  public record Ping(Partition partition) implements Op {
    @Override
    public Routine routine() {
      return PING;
    }
  }
}
