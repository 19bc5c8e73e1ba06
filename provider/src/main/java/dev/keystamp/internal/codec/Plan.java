package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** How the objects of one class are written and read. Plans are shared between threads. */
abstract class Plan {
  /** The class of what {@link #read} returns. */
  final Class<?> type;

  /** The fixed tag of a built-in type, or {@link Tag#NAMED}. */
  final int tag;

  /** Whether objects are numbered, so that shared references and cycles survive. */
  final boolean tracked;

  final int fingerprint;
  final byte[] name;

  /** A built-in type. */
  Plan(Class<?> type, int tag, boolean tracked) {
    this(type, tag, tracked, 0);
  }

  Plan(Class<?> type, int tag, boolean tracked, int fingerprint) {
    this.type = type;
    this.tag = tag;
    this.tracked = tracked;
    this.fingerprint = fingerprint;
    this.name = type.getName().getBytes(UTF_8);
  }

  /**
   * Writes the object's contents. A plan calls {@link GraphWriter#born} with {@code number} at the
   * point where reading has an instance; until then nothing may refer back to it.
   */
  abstract void write(GraphWriter out, Object value, Declared declared, int number)
      throws Throwable;

  abstract @Nullable Object read(GraphReader in, Declared declared, int number) throws Throwable;

  /** The class's {@code writeReplace}, if the writer has to call it. */
  @Nullable Method replacer() {
    return null;
  }

  /** Whether reading may end in an object of another class. */
  boolean resolves() {
    return false;
  }
}
