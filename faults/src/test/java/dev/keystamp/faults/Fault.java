package dev.keystamp.faults;

import java.util.function.Consumer;

/**
 * Something that goes wrong.
 *
 * @param script breaks something, and returns once it is repaired and Redis is ready
 * @param brief whether the short run has it too
 */
record Fault(String name, boolean brief, Consumer<Run> script) {

  static Fault always(String name, Consumer<Run> script) {
    return new Fault(name, true, script);
  }

  Fault soakOnly() {
    return new Fault(name, false, script);
  }
}
