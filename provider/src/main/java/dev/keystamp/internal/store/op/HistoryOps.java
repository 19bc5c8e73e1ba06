package dev.keystamp.internal.store.op;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Routine.Part;
import java.nio.ByteBuffer;
import java.util.OptionalLong;

/** Operations that bring a partition into the history of the server that has it. */
public final class HistoryOps {
  private static final Routine ADOPT = Part.HISTORY.routine("adopt");
  private static final Routine VERIFY = Part.HISTORY.routine("verify");

  private HistoryOps() {}

  /** An operation that runs whatever history the control record names. */
  public interface Reconciling extends Op {
    /** The history of the server that it is meant for. On any other it is LATE. */
    long history();
  }

  /**
   * Swaps the control record's history. REFUSED if that is neither the expected nor the new one.
   *
   * @param lost whether the server may lack writes of the earlier history
   * @param clears whether the swap ends the epoch
   * @param undoneWrite when an ended history last acknowledged a write of the caller's. What this
   *     server had by then, and all that is loaded, ends too.
   */
  public record Adopt(
      Partition partition,
      long expected,
      long history,
      boolean lost,
      boolean clears,
      OptionalLong undoneWrite,
      MonotonicClock clock)
      implements Reconciling {
    @Override
    public Routine routine() {
      return ADOPT;
    }

    /** The age is taken as the command is built, so the script can only think the write younger. */
    @Override
    public void operands(Operands out) {
      out.add(lost)
          .add(clears)
          .add(undoneWrite.isEmpty() ? -1 : (clock.nanos() - undoneWrite.getAsLong()) / 1000);
    }

    @Override
    public Content content() {
      return Content.ofName(
          ByteBuffer.allocate(2 * Long.BYTES).putLong(expected).putLong(history).array());
    }
  }

  /** CLEARED_INSTEAD, and starts an epoch, if the trace of a write at that time is gone. */
  public record Verify(Partition partition, long writtenAt) implements Reconciling {
    @Override
    public Routine routine() {
      return VERIFY;
    }

    @Override
    public void operands(Operands out) {
      out.add(writtenAt);
    }

    @Override
    public long history() {
      return 0;
    }
  }
}
