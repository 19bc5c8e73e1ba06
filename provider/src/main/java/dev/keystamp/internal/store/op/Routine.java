package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Bytes;

/** A function in a Lua part. Each has one instance. */
public final class Routine {
  /** The files in the scripts' folder {@code operations}. */
  public enum Part {
    CLEARS,
    EXPIRIES,
    HISTORY,
    HOLDS,
    INDEXES,
    LOADS,
    LOCKS,
    MEMBERS,
    REPAIRS,
    TOUCHES,
    WRITES;

    Routine routine(String function) {
      return new Routine(this, function);
    }
  }

  private final Part part;
  private final byte[] name;

  private Routine(Part part, String function) {
    this.part = part;
    this.name = Bytes.of(function);
  }

  public Part part() {
    return part;
  }

  /** The function's name, which nobody changes. */
  public byte[] name() {
    return name;
  }
}
