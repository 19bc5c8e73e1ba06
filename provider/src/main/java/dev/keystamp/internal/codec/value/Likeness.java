package dev.keystamp.internal.codec.value;

import dev.keystamp.internal.codec.key.CachedHash;
import dev.keystamp.internal.codec.reflect.Classes;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares two values by what they hold, whatever their classes' {@code equals} looks at. It
 * reports a difference only when it is sure: what lies too deep, or cannot be read, is alike.
 */
public final class Likeness {
  private static final int DEEPEST = 100;
  private static final int MOST_STEPS = 1_000_000;

  /** The pairs that are alike, or are being compared further up. */
  private final IdentityHashMap<Object, Object> assumed = new IdentityHashMap<>(4);

  private int depth;
  private int steps;

  private Likeness() {}

  public static boolean holds(@Nullable Object one, @Nullable Object other) {
    return new Likeness().alike(one, other);
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean alike(@Nullable Object one, @Nullable Object other) {
    if (one == null || other == null || one == other) {
      return one == other;
    }
    if (one instanceof String || one instanceof Enum) {
      return one.equals(other);
    }
    if (depth == DEEPEST || ++steps > MOST_STEPS || assumed.put(one, other) == other) {
      return true;
    }
    depth++;
    boolean alike = compare(one, other);
    depth--;
    if (!alike) {
      assumed.remove(one);
    }
    return alike;
  }

  private boolean compare(Object one, Object other) {
    Class<?> type = one.getClass();
    List<?> contents = contentsOf(one);
    List<?> others = contentsOf(other);
    if (contents != null && others != null) {
      boolean alike =
          (isOrdered(one) || one instanceof Map.Entry || one instanceof Optional)
              ? inOrder(contents, others)
              : inAnyOrder(contents, others);
      // A library's container is its contents. A subclass of the JDK's adds fields to them.
      return alike && (Classes.isOpen(type) || type != other.getClass() || byFields(one, other));
    }
    if (type != other.getClass()) {
      return false;
    }
    if (type.isArray()) {
      return Objects.deepEquals(one, other);
    }
    return Classes.isJdk(type) ? byJdkRules(one, other) : byFields(one, other);
  }

  private static boolean isOrdered(Object container) {
    return container instanceof List || container instanceof Deque || container instanceof Object[];
  }

  /** Null for what is no container, and for a lazy one that was never loaded. */
  private static @Nullable List<?> contentsOf(Object value) {
    try {
      if (value instanceof Map<?, ?> map) {
        return map.entrySet().stream().map(AbstractMap.SimpleEntry::new).toList();
      } else if (value instanceof Collection<?> collection) {
        return Arrays.asList(collection.toArray());
      } else if (value instanceof Map.Entry<?, ?> entry) {
        return Arrays.asList(entry.getKey(), entry.getValue());
      } else if (value instanceof Optional<?> optional) {
        return optional.stream().toList();
      }
      return value instanceof Object[] array ? Arrays.asList(array) : null;
    } catch (RuntimeException notLoaded) {
      return null;
    }
  }

  private boolean inOrder(List<?> contents, List<?> others) {
    boolean alike = contents.size() == others.size();
    for (int i = 0; alike && i < contents.size(); i++) {
      alike = alike(contents.get(i), others.get(i));
    }
    return alike;
  }

  /** An element's partner is most likely the one that has its hash; any other will do. */
  private boolean inAnyOrder(List<?> contents, List<?> others) {
    if (contents.size() != others.size()) {
      return false;
    }
    Map<Integer, @Nullable Object> byHash = new HashMap<>();
    others.forEach(element -> byHash.put(hashOf(element), element));
    List<@Nullable Object> unpaired = new ArrayList<>();
    for (Object element : contents) {
      Object likely = byHash.get(hashOf(element));
      if (likely == null || !alike(element, likely)) {
        unpaired.add(element);
      }
    }
    return unpaired.stream()
        .allMatch(element -> others.stream().anyMatch(other -> alike(element, other)));
  }

  private static int hashOf(@Nullable Object element) {
    try {
      return Objects.hashCode(element instanceof Map.Entry<?, ?> entry ? entry.getKey() : element);
    } catch (RuntimeException notLoaded) {
      return 0;
    }
  }

  private static boolean byJdkRules(Object one, Object other) {
    // URL's equals would look up both hosts.
    if (Classes.hasOwnEquals(one.getClass()) && !(one instanceof URL)) {
      return one.equals(other);
    }
    boolean printsItsContent =
        one instanceof Number
            || one instanceof CharSequence
            || one instanceof AtomicBoolean
            || one instanceof Pattern
            || one instanceof URL;
    return !printsItsContent || one.toString().equals(other.toString());
  }

  private boolean byFields(Object one, Object other) {
    try {
      for (Field field : Classes.allFields(one.getClass())) {
        if (!Classes.isTransient(field)
            && field.trySetAccessible()
            && !alike(field.get(one), field.get(other))
            && !(CachedHash.mayBe(field) && field.getInt(one) == hashOf(one))) {
          return false;
        }
      }
      return true;
    } catch (IllegalAccessException e) {
      return true;
    }
  }
}
