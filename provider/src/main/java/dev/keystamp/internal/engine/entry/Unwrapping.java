package dev.keystamp.internal.engine.entry;

/** JCache's {@code unwrap}, which is the same for every object. */
public final class Unwrapping {
  private Unwrapping() {}

  /** Returns the object as that type, or throws {@link IllegalArgumentException}. */
  public static <T> T as(Class<T> type, Object object) {
    if (!type.isInstance(object)) {
      throw new IllegalArgumentException(object.getClass().getName() + " is no " + type.getName());
    }
    return type.cast(object);
  }
}
