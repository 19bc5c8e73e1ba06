package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Operands;
import dev.keystamp.internal.store.op.Routine;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes the runs of a batch's plan, as {@code write.lua} reads them. */
final class Plan implements Operands {
  private static final int OPERANDS = 5;

  private final long[] operands = new long[OPERANDS];
  private final long[] runOperands = new long[OPERANDS];
  private int given;
  private ByteBuffer out;
  private @Nullable Routine runRoutine;
  private boolean runShows;
  private Content runContent = Content.NONE;
  private int runAt;

  /** The bytes that so many operations mostly need. Those of a large batch share their runs. */
  static int roomFor(int operations) {
    return 80 * Math.min(operations, 16);
  }

  /** Continues after the fields that the buffer holds. */
  Plan(ByteBuffer head) {
    out = head;
  }

  @Override
  public Operands add(long number) {
    operands[given++] = number;
    return this;
  }

  /** Adds an operation to the current run, or starts a run with it. */
  void append(Op op, Content content) {
    given = 0;
    op.operands(this);
    Arrays.fill(operands, given, OPERANDS, 0);
    Routine routine = op.routine();
    boolean shows = op.showsRecord();
    if (routine == runRoutine && shows == runShows && continuesRun(content)) {
      out.putShort(runAt, (short) (out.getShort(runAt) + 1));
      return;
    }
    byte[] name = routine.name();
    int size = 5 + name.length + (2 + OPERANDS) * Long.BYTES;
    if (out.remaining() < size) {
      out = ByteBuffer.allocate(2 * out.capacity() + size).put(out.flip());
    }
    runRoutine = routine;
    runShows = shows;
    runContent = content;
    runAt = out.position();
    out.putShort((short) 1)
        .put((byte) name.length)
        .put(name)
        .put((byte) (shows ? 1 : 0))
        .put((byte) content.body().flags())
        .putLong(content.life())
        .putLong(content.updateLife());
    for (int i = 0; i < OPERANDS; i++) {
      runOperands[i] = operands[i];
      out.putLong(operands[i]);
    }
  }

  private boolean continuesRun(Content content) {
    return runContent.body().flags() == content.body().flags()
        && runContent.life() == content.life()
        && runContent.updateLife() == content.updateLife()
        && Arrays.equals(operands, runOperands);
  }

  byte[] bytes() {
    return Arrays.copyOf(out.array(), out.position());
  }
}
