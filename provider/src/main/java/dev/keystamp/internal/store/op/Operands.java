package dev.keystamp.internal.store.op;

/** Takes an operation's operands: at most five, each below 2^53. */
public interface Operands {
  /** Adds a number. */
  Operands add(long number);

  /** Adds 1 for true and 0 for false. */
  default Operands add(boolean truth) {
    return add(truth ? 1 : 0);
  }
}
