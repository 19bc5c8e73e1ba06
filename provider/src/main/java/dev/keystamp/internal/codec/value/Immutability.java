package dev.keystamp.internal.codec.value;

import dev.keystamp.internal.codec.reflect.ClassCache;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.value.jdk.JdkType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Recognises objects that callers can share because nothing reachable from them can change. */
public final class Immutability {
  private static final int DEEPEST = 32;
  private static final int MOST_OBJECTS = 100_000;
  private static final ClassCache<ClassRule> RULES = new ClassCache<>(Immutability::ruleFor);

  private enum Verdict {
    ALWAYS,
    NEVER,
    IF_FIELDS_ARE,
    IF_CONTENTS_ARE
  }

  private record ClassRule(Verdict verdict, List<Field> fields) {
    ClassRule(Verdict verdict) {
      this(verdict, List.of());
    }
  }

  private int visited;

  private Immutability() {}

  public static boolean holds(Object value) {
    return new Immutability().check(value, 0);
  }

  private boolean check(@Nullable Object value, int depth) {
    if (value == null || value instanceof String || value instanceof Enum) {
      return true;
    }
    if (depth > DEEPEST || ++visited > MOST_OBJECTS) {
      return false;
    }
    ClassRule rule = RULES.get(value.getClass());
    return switch (rule.verdict()) {
      case ALWAYS -> true;
      case NEVER -> false;
      case IF_FIELDS_ARE -> checkFields(value, rule.fields(), depth + 1);
      case IF_CONTENTS_ARE -> checkContents(value, depth + 1);
    };
  }

  private boolean checkFields(Object owner, List<Field> fields, int depth) {
    try {
      for (Field field : fields) {
        if (!check(field.get(owner), depth)) {
          return false;
        }
      }
      return true;
    } catch (IllegalAccessException e) {
      return false;
    }
  }

  private boolean checkContents(Object container, int depth) {
    if (container instanceof Optional<?> optional) {
      return check(optional.orElse(null), depth);
    }
    if (container instanceof Map<?, ?> map) {
      return checkContents(map.keySet(), depth) && checkContents(map.values(), depth);
    }
    for (Object element : (Collection<?>) container) {
      if (!check(element, depth)) {
        return false;
      }
    }
    return true;
  }

  private static ClassRule ruleFor(Class<?> type) {
    if (Classes.isJdk(type)) {
      if (isFrozenContainer(type)) {
        return new ClassRule(Verdict.IF_CONTENTS_ARE);
      }
      return new ClassRule(isImmutableScalar(type) ? Verdict.ALWAYS : Verdict.NEVER);
    }
    if (type.isArray() || !Classes.isOpen(type)) {
      return new ClassRule(Verdict.NEVER);
    }
    List<Field> uncertain = new ArrayList<>();
    for (Field field : Classes.allFields(type)) {
      Class<?> held = field.getType();
      if (!Modifier.isFinal(field.getModifiers()) || Classes.isTransient(field)) {
        return new ClassRule(Verdict.NEVER);
      }
      boolean certain =
          held.isPrimitive()
              || held.isEnum()
              || (Modifier.isFinal(held.getModifiers()) && isImmutableScalar(held));
      if (!certain) {
        uncertain.add(Classes.open(field));
      }
    }
    return new ClassRule(uncertain.isEmpty() ? Verdict.ALWAYS : Verdict.IF_FIELDS_ARE, uncertain);
  }

  private static boolean isImmutableScalar(Class<?> type) {
    JdkType tagged = Classes.isJdk(type) ? JdkType.of(type) : null;
    return tagged != null && tagged.isImmutableScalar();
  }

  private static boolean isFrozenContainer(Class<?> type) {
    String name = type.getName();
    boolean frozen =
        name.startsWith("java.util.ImmutableCollections$")
            || name.startsWith("java.util.Collections$Singleton")
            || name.startsWith("java.util.Collections$Empty");
    boolean container = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    return type == Optional.class || (frozen && container);
  }
}
