package dev.keystamp.internal.codec.value.fields;

import dev.keystamp.internal.codec.value.graph.KryoPool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Copies a decoded value and shares its immutable parts, which is several times faster than
 * decoding it again. That works for a tree of plain objects, lists and arrays.
 */
public final class Copier {
  private static final int DEEPEST = 32;
  private static final int MOST_OBJECTS = 10_000;

  private final KryoPool kryos;
  private final Predicate<Object> immutable;

  public Copier(KryoPool kryos, Predicate<Object> immutable) {
    this.kryos = kryos;
    this.immutable = immutable;
  }

  /**
   * Whether {@link #copy} gives what decoding would. The two values come from the same bytes, so an
   * object that is in both is a singleton, which must not be copied.
   */
  public boolean suits(Object value, Object twin) {
    try {
      return suits(value, twin, Collections.newSetFromMap(new IdentityHashMap<>()), 0);
    } catch (IllegalAccessException | RuntimeException e) {
      return false;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean suits(@Nullable Object value, @Nullable Object twin, Set<Object> seen, int depth)
      throws IllegalAccessException {
    if (value == null || value instanceof String) {
      return true;
    }
    List<@Nullable Object> parts = partsOf(value);
    if (parts == null) {
      return immutable.test(value);
    }
    List<@Nullable Object> twins = twin == null || twin == value ? null : partsOf(twin);
    if (twins == null || depth > DEEPEST || !seen.add(value) || seen.size() > MOST_OBJECTS) {
      return false;
    }
    for (int i = 0; i < parts.size(); i++) {
      if (!suits(parts.get(i), twins.get(i), seen, depth + 1)) {
        return false;
      }
    }
    return true;
  }

  /** What an object that gets copied refers to; null for one that would be shared. */
  private @Nullable List<@Nullable Object> partsOf(Object value) throws IllegalAccessException {
    List<@Nullable Object> parts = new ArrayList<>();
    if (value.getClass() == ArrayList.class) {
      parts.addAll((List<?>) value);
    } else if (value instanceof Object[] array) {
      Collections.addAll(parts, array);
    } else if (kryos.serializerFor(value.getClass()) instanceof FieldsSerializer own
        && own.isPlain()) {
      for (StoredField stored : own.fields) {
        if (stored.kind() == StoredField.FieldKind.OBJECT) {
          parts.add(stored.field().get(value));
        }
      }
    } else {
      return null;
    }
    return parts;
  }

  /** Takes a value that {@link #suits}, or a part of one. */
  public @Nullable Object copy(@Nullable Object value) throws Throwable {
    if (value == null || value instanceof String) {
      return value;
    }
    if (value.getClass() == ArrayList.class) {
      List<?> list = (ArrayList<?>) value;
      List<@Nullable Object> copies = new ArrayList<>(list.size());
      for (int i = 0; i < list.size(); i++) {
        copies.add(copy(list.get(i)));
      }
      return copies;
    }
    if (value instanceof Object[] array) {
      @Nullable Object[] copies = array.clone();
      for (int i = 0; i < copies.length; i++) {
        copies[i] = copy(copies[i]);
      }
      return copies;
    }
    return kryos.serializerFor(value.getClass()) instanceof FieldsSerializer own && own.isPlain()
        ? own.copy(value, this)
        : value;
  }
}
