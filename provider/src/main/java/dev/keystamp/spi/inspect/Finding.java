package dev.keystamp.spi.inspect;

import org.jspecify.annotations.Nullable;

/**
 * One thing that {@link Inspector#diagnose} found.
 *
 * @param check the name of what was checked, such as {@code tls}
 * @param node the master it concerns, if only one
 * @param advice what to do about it, unless all is well
 */
public record Finding(
    String check, Level level, @Nullable String node, String message, @Nullable String advice) {

  /** How bad it is. */
  public enum Level {
    OK,
    WARN,
    FAIL
  }

  /** All is well. */
  public static Finding ok(String check, String message) {
    return new Finding(check, Level.OK, null, message, null);
  }

  /** It works, but could be better. */
  public static Finding warn(String check, String message, String advice) {
    return new Finding(check, Level.WARN, null, message, advice);
  }

  /** It does not work. */
  public static Finding fail(String check, String message, String advice) {
    return new Finding(check, Level.FAIL, null, message, advice);
  }

  /** The same finding, about one master. */
  public Finding on(String master) {
    return new Finding(check, level, master, message, advice);
  }
}
