package dev.keystamp.internal.codec;

import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a place in an object graph can hold: a class and, for the JDK's containers, what their
 * elements, or their keys and values, can be.
 */
record Declared(Class<?> raw, @Nullable Declared firstArgument, @Nullable Declared secondArgument) {
  static final Declared ANY = new Declared(Object.class, null, null);

  static Declared of(Type type) {
    if (type instanceof Class<?> raw) {
      return new Declared(Classes.boxed(raw), null, null);
    }
    if (type instanceof WildcardType wildcard) {
      return of(wildcard.getUpperBounds()[0]);
    }
    if (type instanceof ParameterizedType generic && generic.getRawType() instanceof Class<?> raw) {
      Type[] arguments = generic.getActualTypeArguments();
      boolean container =
          Iterable.class.isAssignableFrom(raw)
              || Map.class.isAssignableFrom(raw)
              || raw == Optional.class;
      return container && Classes.isJdk(raw) && arguments.length > 0
          ? new Declared(raw, of(arguments[0]), of(arguments[arguments.length - 1]))
          : of(raw);
    }
    return ANY;
  }

  static Declared of(Field field) {
    return field.getGenericType() instanceof ParameterizedType generic
        ? of(generic)
        : of(field.getType());
  }

  Declared first() {
    return firstArgument == null ? ANY : firstArgument;
  }

  Declared second() {
    return secondArgument == null ? ANY : secondArgument;
  }

  /** The same contents in another kind of container. */
  Declared as(Class<?> container) {
    return new Declared(container, firstArgument, secondArgument);
  }
}
