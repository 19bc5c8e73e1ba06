package dev.keystamp.cli;

import org.jspecify.annotations.Nullable;

/**
 * One thing that {@code doctor} found.
 *
 * @param node the master it concerns, if only one
 * @param advice what to do about it, unless all is well
 */
record Finding(
    String check, String level, @Nullable String node, String message, @Nullable String advice) {
  private static final String FAIL = "fail";

  static Finding ok(String check, String message) {
    return new Finding(check, "ok", null, message, null);
  }

  static Finding warn(String check, String message, String advice) {
    return new Finding(check, "warn", null, message, advice);
  }

  static Finding fail(String check, String message, String advice) {
    return new Finding(check, FAIL, null, message, advice);
  }

  Finding on(String master) {
    return new Finding(check, level, master, message, advice);
  }

  boolean failed() {
    return level.equals(FAIL);
  }
}
