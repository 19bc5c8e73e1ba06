package dev.keystamp.hibernate.internal;

import java.lang.reflect.Field;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A field that Hibernate offers no other way to. Only speed depends on one, so where it is missing
 * or closed, it reads as null, with one warning.
 */
final class PrivateField {
  private static final Logger LOG = LoggerFactory.getLogger(PrivateField.class);

  private final ClassValue<Optional<Field>> fields;

  PrivateField(String name) {
    fields =
        new ClassValue<>() {
          @Override
          protected Optional<Field> computeValue(Class<?> owner) {
            Optional<Field> found =
                Stream.<Class<?>>iterate(owner, Objects::nonNull, Class::getSuperclass)
                    .flatMap(type -> Stream.of(type.getDeclaredFields()))
                    .filter(field -> field.getName().equals(name) && field.trySetAccessible())
                    .findFirst();
            if (found.isEmpty()) {
              LOG.warn("Cannot reach {}.{}, so some reads will be slower", owner.getName(), name);
            }
            return found;
          }
        };
  }

  @Nullable Object get(Object owner) {
    Optional<Field> field = fields.get(owner.getClass());
    try {
      return field.isEmpty() ? null : field.get().get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Sets a field that {@link #get} has found. */
  void set(Object owner, Object value) {
    try {
      fields.get(owner.getClass()).orElseThrow().set(owner, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
