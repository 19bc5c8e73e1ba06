package dev.keystamp.internal.store.op;

/** A function in a Lua part. */
public record Routine(Part part, String function) {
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
}
