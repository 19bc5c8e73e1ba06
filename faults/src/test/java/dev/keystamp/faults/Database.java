package dev.keystamp.faults;

import dev.keystamp.faults.Call.Space;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/** The model database that all JVMs share: for each row, a revision that starts at 1. */
final class Database {
  static final int KEYS = 36;

  private static final VarHandle CELL =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private final ByteBuffer cells;

  Database(Path directory) {
    cells = Mapped.file(directory.resolve("database"), Space.values().length * KEYS * Long.BYTES);
  }

  long revision(Space space, int key) {
    return (long) CELL.getVolatile(cells, offset(space, key)) + 1;
  }

  /** Changes a row, and returns its new revision. */
  long update(Space space, int key) {
    return (long) CELL.getAndAdd(cells, offset(space, key), 1L) + 2;
  }

  private static int offset(Space space, int key) {
    return (space.ordinal() * KEYS + key) * Long.BYTES;
  }
}
