package dev.keystamp.internal.codec.reflect;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The instances of a class that are held in {@code static final} fields of the class, a supertype
 * or the enclosing class. Kotlin's and Scala's {@code object}s are such constants.
 */
public final class Constants {
  private static final ClassCache<Constants> KNOWN = new ClassCache<>(Constants::new);

  /**
   * One of them.
   *
   * @param name the field's, after its class's if that is another one
   * @param isSingleton whether it is known by its name alone, like an enum constant: it has no
   *     state, or its class keeps it, compares by identity and lets nobody else make an instance
   */
  public record Constant(String name, Object value, boolean isSingleton) {}

  /** By name, so that every JVM picks the same of two names for one object. */
  private final List<Constant> all;

  private Constants(Class<?> type) {
    Map<String, Constant> found = new TreeMap<>();
    if (!Classes.isJdk(type) && !type.isArray()) {
      for (Class<?> owner : ownersFor(type)) {
        collect(type, owner, found);
      }
    }
    all = List.copyOf(found.values());
  }

  public static Constants of(Class<?> type) {
    return KNOWN.get(type);
  }

  public List<Constant> all() {
    return all;
  }

  @SuppressWarnings("ReferenceEquality") // An equal object is not the constant.
  public @Nullable Constant holding(Object value) {
    return all.stream().filter(constant -> constant.value() == value).findFirst().orElse(null);
  }

  public @Nullable Constant named(String name) {
    return all.stream().filter(constant -> constant.name().equals(name)).findFirst().orElse(null);
  }

  private static Set<Class<?>> ownersFor(Class<?> type) {
    Set<Class<?>> owners = new LinkedHashSet<>(Classes.supertypes(type));
    try {
      if (type.getEnclosingClass() != null) {
        owners.add(type.getEnclosingClass());
      }
    } catch (LinkageError ignored) {
      // A class that cannot be loaded here holds no constants here.
    }
    owners.removeIf(Classes::isJdk);
    return owners;
  }

  private static void collect(Class<?> type, Class<?> owner, Map<String, Constant> found) {
    try {
      for (Field field : candidates(type, owner)) {
        Object value = field.get(null);
        if (value != null && value.getClass() == type) {
          String name = (owner == type ? "" : owner.getName() + ".") + field.getName();
          boolean singleton = isStateless(type) || (owner == type && isClosed(type));
          found.put(name, new Constant(name, value, singleton));
        }
      }
    } catch (IllegalAccessException | LinkageError ignored) {
      // A class that cannot be initialised here holds no constants here.
    }
  }

  /** Reading a field initialises its class, so only those that could hold the type are read. */
  private static List<Field> candidates(Class<?> type, Class<?> owner) {
    List<Field> fields = new ArrayList<>();
    for (Field field : owner.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())
          && Modifier.isFinal(field.getModifiers())
          && !field.isSynthetic()
          && field.getType().isAssignableFrom(type)
          && field.trySetAccessible()) {
        fields.add(field);
      }
    }
    return fields;
  }

  private static boolean isStateless(Class<?> type) {
    return Classes.isOpen(type) && Classes.allFields(type).isEmpty();
  }

  private static boolean isClosed(Class<?> type) {
    return !Classes.hasOwnEquals(type)
        && Arrays.stream(type.getDeclaredConstructors())
            .allMatch(maker -> maker.isSynthetic() || Modifier.isPrivate(maker.getModifiers()));
  }
}
