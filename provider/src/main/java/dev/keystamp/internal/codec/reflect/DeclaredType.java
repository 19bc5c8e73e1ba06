package dev.keystamp.internal.codec.reflect;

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
public record DeclaredType(
    Class<?> raw, @Nullable DeclaredType firstArgument, @Nullable DeclaredType secondArgument) {
  public static final DeclaredType ANY = new DeclaredType(Object.class, null, null);

  public static DeclaredType of(Type type) {
    if (type instanceof Class<?> raw) {
      return new DeclaredType(Classes.boxed(raw), null, null);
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
          ? new DeclaredType(raw, of(arguments[0]), of(arguments[arguments.length - 1]))
          : of(raw);
    }
    return ANY;
  }

  public static DeclaredType of(Field field) {
    return field.getGenericType() instanceof ParameterizedType generic
        ? of(generic)
        : of(field.getType());
  }

  public DeclaredType first() {
    return firstArgument == null ? ANY : firstArgument;
  }

  public DeclaredType second() {
    return secondArgument == null ? ANY : secondArgument;
  }

  /** The same contents in another kind of container. */
  public DeclaredType as(Class<?> container) {
    return new DeclaredType(container, firstArgument, secondArgument);
  }
}
