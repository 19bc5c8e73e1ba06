package dev.keystamp.faults;

import dev.keystamp.faults.Call.Op;
import dev.keystamp.faults.Call.Outcome;
import dev.keystamp.faults.Call.Space;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One thread's history, in a mapped file. A call is written down before it is made, so a JVM that
 * is killed leaves all that it may have done.
 */
final class Recorder {
  private static final int START = 0;
  private static final int END = 8;
  private static final int VALUE = 16;
  private static final int DETAIL = 24;
  private static final int KEY = 32;
  private static final int SPACE = 36;
  private static final int OUTCOME = 37;
  private static final int PART = 38;
  private static final int OP = 39;
  private static final int LINE = 40;
  private static final int BYTES = LINE * 4_000_000;
  private static final int LONGEST_CALL = LINE * 1000;

  private final ByteBuffer lines;
  private int first;
  private int next;

  Recorder(Path file) {
    lines = Mapped.file(file, BYTES);
  }

  boolean hasRoom() {
    return next < BYTES - LONGEST_CALL;
  }

  void begin(Op op, Space space, int key, long value, long start) {
    first = next;
    lines.putLong(first + START, start).put(first + SPACE, (byte) space.ordinal());
    append(op, key, value);
  }

  /** Adds one key of the current call. */
  void part(Op op, int key, long value) {
    lines.putLong(next + START, lines.getLong(first + START));
    lines.put(next + SPACE, lines.get(first + SPACE)).put(next + PART, (byte) 1);
    append(op, key, value);
  }

  /** Sets what the current call has found or is about to store. */
  void note(long value, long detail) {
    lines.putLong(first + VALUE, value).putLong(first + DETAIL, detail);
  }

  void end(Outcome outcome) {
    long now = System.nanoTime();
    for (int at = first; at < next; at += LINE) {
      lines.putLong(at + END, now);
      VarHandle.storeStoreFence();
      lines.put(at + OUTCOME, (byte) outcome.ordinal());
    }
  }

  private void append(Op op, int key, long value) {
    lines.putInt(next + KEY, key).putLong(next + VALUE, value);
    VarHandle.storeStoreFence();
    lines.put(next + OP, (byte) (op.ordinal() + 1));
    next += LINE;
  }

  /** Reads a history. A call that has no end gets the time at which its JVM was gone. */
  static List<Call> read(Path file, int client, long gone) {
    ByteBuffer lines = Mapped.file(file, BYTES);
    List<Call> calls = new ArrayList<>();
    for (int at = 0; lines.get(at + OP) != 0; at += LINE) {
      Outcome outcome = Outcome.values()[lines.get(at + OUTCOME)];
      calls.add(
          new Call(
              client,
              Op.values()[lines.get(at + OP) - 1],
              Space.values()[lines.get(at + SPACE)],
              lines.getInt(at + KEY),
              lines.getLong(at + VALUE),
              lines.getLong(at + DETAIL),
              lines.getLong(at + START),
              outcome == Outcome.UNKNOWN ? gone : lines.getLong(at + END),
              outcome,
              lines.get(at + PART) != 0));
    }
    return calls;
  }
}
