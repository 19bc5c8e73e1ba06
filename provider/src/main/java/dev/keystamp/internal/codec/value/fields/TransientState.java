package dev.keystamp.internal.codec.value.fields;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * Refuses an object that would come back unequal because its {@code equals} reads a transient
 * field. It asks {@code equals} about shallow copies. A field that is found to be ignored, or to be
 * restored by the class's hooks, is not asked about again.
 */
public final class TransientState {
  private final ObjectInstantiator<?> allocator;
  private final List<Field> all = new ArrayList<>();
  private final List<Field> transients;

  /** Makes an instance as reading does, before it sets the stored fields. */
  private final Callable<Object> blank;

  private final boolean hasHooks;

  /** A race only repeats a question. */
  private volatile List<Field> suspects;

  private volatile @Nullable Object defaults;

  private TransientState(Class<?> type, Callable<Object> blank, boolean hasHooks) {
    this.blank = blank;
    this.hasHooks = hasHooks;
    allocator = Classes.allocator(type);
    Classes.allFields(type).forEach(field -> all.add(Classes.open(field)));
    transients = all.stream().filter(Classes::isTransient).toList();
    suspects = transients;
  }

  /** Null for a class that needs no check. */
  public static @Nullable TransientState of(
      Class<?> type, Callable<Object> blank, boolean hasHooks) {
    // Comparing an ORM's lazy collection would load it.
    boolean mayBeLazy =
        Serializable.class.isAssignableFrom(type)
            && (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));
    return !mayBeLazy
            && Classes.allFields(type).stream().anyMatch(Classes::isTransient)
            && Classes.hasOwnEquals(type)
        ? new TransientState(type, blank, hasHooks)
        : null;
  }

  /** Checks an object that is being written under this number. */
  public void check(ValueOutput out, Object value, int number) throws Exception {
    List<Field> asked = suspects;
    if (asked.isEmpty()) {
      return;
    }
    Object usual = defaults;
    if (usual == null) {
      usual = blank.call();
      defaults = usual;
    }
    List<Field> set = differing(asked, usual, value);
    if (set.isEmpty()) {
      return;
    }
    Object fresh = blank.call();
    // Without the other fields first, so that equals has no lazy collection to load.
    if (isEqualWith(value, transients, fresh, transients)
        || isEqualWith(value, fresh, transients)) {
      acquit(set);
    } else if (!isEqualWith(value, fresh, List.of())) {
      return; // It equals no copy of itself, as an entity without an id may not.
    } else if (!hasHooks) {
      throw refusal(value, fresh, set);
    } else {
      out.requestTrial(number, copy -> checkRestored(value, copy, set));
    }
  }

  /** Only an empty or simple field proves a loss: others may hold objects without an equals. */
  private void checkRestored(Object value, Object copy, List<Field> set) {
    if (copy.getClass() != value.getClass()) {
      return;
    }
    Predicate<Field> simple = field -> field.getType().isPrimitive() || isEmpty(get(field, copy));
    List<Field> lost =
        set.stream().filter(simple.or(field -> field.getType() == String.class)).toList();
    if (!isEqualWith(value, copy, lost)) {
      throw refusal(value, copy, lost);
    }
    acquit(set.stream().filter(field -> !isEmpty(get(field, value))).toList());
  }

  private static boolean isEmpty(@Nullable Object content) {
    try {
      return content == null
          || (content instanceof Collection<?> collection && collection.isEmpty())
          || (content instanceof Map<?, ?> map && map.isEmpty());
    } catch (RuntimeException notLoaded) {
      return false;
    }
  }

  private static List<Field> differing(List<Field> fields, Object usual, Object value) {
    List<Field> differing = new ArrayList<>(0);
    for (Field field : fields) {
      if (!Objects.equals(get(field, usual), get(field, value))) {
        differing.add(field);
      }
    }
    return differing;
  }

  private void acquit(List<Field> fields) {
    suspects = suspects.stream().filter(field -> !fields.contains(field)).toList();
  }

  private Fault refusal(Object value, Object readBack, List<Field> lost) {
    Field culprit =
        lost.stream()
            .filter(field -> !isEqualWith(value, readBack, List.of(field)))
            .findFirst()
            .orElse(lost.get(0));
    return Fault.refused(
            value.getClass(),
            "would come back unequal, because its equals compares a transient field; remove the"
                + " modifier, or restore the field in readObject")
        .in(culprit);
  }

  private boolean isEqualWith(Object value, Object source, List<Field> taken) {
    return isEqualWith(value, all, source, taken);
  }

  /** Whether a copy of some fields is still equal once it takes some of them from the source. */
  private boolean isEqualWith(Object value, List<Field> copied, Object source, List<Field> taken) {
    Object whole = allocator.newInstance();
    Object changed = allocator.newInstance();
    try {
      for (Field field : copied) {
        field.set(whole, field.get(value));
        field.set(changed, field.get(taken.contains(field) ? source : value));
      }
      return whole.equals(changed) && changed.equals(whole);
    } catch (IllegalAccessException | RuntimeException | AssertionError unequal) {
      return false;
    }
  }

  private static @Nullable Object get(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw Fault.of(e);
    }
  }
}
