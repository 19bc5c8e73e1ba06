package dev.keystamp.internal.codec.reflect;

import static java.lang.invoke.MethodType.methodType;

import dev.keystamp.internal.codec.fault.Fault;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** Reflection that keys and values share. */
public final class Classes {
  /** The class under which every serializable lambda is stored. */
  public static final Class<?> LAMBDA = java.lang.invoke.SerializedLambda.class;

  private static final ClassCache<Boolean> OWN_EQUALS =
      new ClassCache<>(type -> equalsOf(type).getDeclaringClass() != Object.class);

  private Classes() {}

  public static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** Whether {@code loader} keeps the class alive anyway. */
  public static boolean outlives(Class<?> type, @Nullable ClassLoader loader) {
    ClassLoader owner = type.getClassLoader();
    for (ClassLoader next = loader; owner != null && next != null; next = next.getParent()) {
      if (owner.equals(next)) {
        return true;
      }
    }
    return owner == null;
  }

  /** The class and its superclasses that are not the JDK's, the most general first. */
  public static List<Class<?>> hierarchy(Class<?> type) {
    List<Class<?>> levels = new ArrayList<>();
    for (Class<?> level = type; level != null && !isJdk(level); level = level.getSuperclass()) {
      levels.add(0, level);
    }
    return levels;
  }

  /** The class, and every class and interface that it extends. */
  public static Set<Class<?>> supertypes(Class<?> type) {
    Set<Class<?>> all = new LinkedHashSet<>(List.of(type));
    if (type.getSuperclass() != null) {
      all.addAll(supertypes(type.getSuperclass()));
    }
    for (Class<?> implemented : type.getInterfaces()) {
      all.addAll(supertypes(implemented));
    }
    return all;
  }

  /** The {@code equals} that instances of the class run. */
  public static Method equalsOf(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class);
    } catch (NoSuchMethodException e) {
      throw Fault.of(e);
    }
  }

  public static boolean hasOwnEquals(Class<?> type) {
    return OWN_EQUALS.get(type);
  }

  /** The instance fields that one class declares, in its own order. */
  static List<Field> declaredFields(Class<?> level) {
    List<Field> fields = new ArrayList<>();
    for (Field field : level.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        fields.add(field);
      }
    }
    if (level.isRecord()) {
      List<String> order = new ArrayList<>();
      for (RecordComponent component : level.getRecordComponents()) {
        order.add(component.getName());
      }
      fields.sort(Comparator.comparingInt(field -> order.indexOf(field.getName())));
    }
    return fields;
  }

  /** The instance fields of the whole {@link #hierarchy}. */
  public static List<Field> allFields(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> level : hierarchy(type)) {
      fields.addAll(declaredFields(level));
    }
    return fields;
  }

  /** The fields of one class that a value stores, in stored order. */
  public static List<Field> storedFields(Class<?> level) {
    Map<String, Field> fields = level.isRecord() ? new LinkedHashMap<>() : new TreeMap<>();
    for (Field field : declaredFields(level)) {
      if (!isTransient(field)) {
        fields.put(field.getName(), field);
      }
    }
    return List.copyOf(fields.values());
  }

  public static boolean isTransient(Field field) {
    return Modifier.isTransient(field.getModifiers());
  }

  /** Whether all of the class's state is in fields that Keystamp may read and set. */
  public static boolean isOpen(Class<?> type) {
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      boolean onlyScratchFields = level == AbstractList.class || level == AbstractMap.class;
      if (!onlyScratchFields) {
        for (Field field : declaredFields(level)) {
          if (isJdk(level) || !field.trySetAccessible()) {
            return false;
          }
        }
      }
    }
    return !isJdk(type) && !type.isHidden();
  }

  public static <T extends AccessibleObject> T open(T member) {
    if (!member.trySetAccessible()) {
      throw Fault.refused(member + " is in a package that its module does not open to Keystamp");
    }
    return member;
  }

  public static @Nullable Constructor<?> noArgumentConstructor(Class<?> type) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      return constructor.trySetAccessible() ? constructor : null;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  public static Constructor<?> canonicalConstructor(Class<?> record) {
    Class<?>[] types = declaredFields(record).stream().map(Field::getType).toArray(Class[]::new);
    try {
      return open(record.getDeclaredConstructor(types));
    } catch (NoSuchMethodException e) {
      throw Fault.of(e);
    }
  }

  /** Makes instances without running a constructor. */
  public static ObjectInstantiator<?> allocator(Class<?> type) {
    if (Modifier.isAbstract(type.getModifiers())) {
      throw Fault.changed(type);
    }
    return new StdInstantiatorStrategy().newInstantiatorOf(type);
  }

  /** What a field of this type holds before it is set. */
  public static @Nullable Object zero(Class<?> type) {
    return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null;
  }

  public static Class<?> boxed(Class<?> type) {
    return type.isPrimitive() ? methodType(type).wrap().returnType() : type;
  }

  /** Whether the stored class is a lambda's, and the declared type could be its interface. */
  public static boolean holdsLambda(Class<?> holder, Class<?> stored) {
    return stored == LAMBDA && holder.isInterface() && !Iterable.class.isAssignableFrom(holder);
  }

  /**
   * Makes sure that this JVM lets Keystamp set the class's final fields. Otherwise its objects
   * could be written but never read.
   */
  public static void requireSettable(List<Field> fields, ObjectInstantiator<?> allocator) {
    for (Field field : fields) {
      try {
        if (Modifier.isFinal(field.getModifiers())) {
          field.set(allocator.newInstance(), zero(field.getType()));
        }
      } catch (IllegalAccessException e) {
        Module keystamp = Classes.class.getModule();
        throw Fault.refused(
                "this JVM does not let Keystamp set final fields; start it with"
                    + " --enable-final-field-mutation="
                    + (keystamp.isNamed() ? keystamp.getName() : "ALL-UNNAMED")
                    + ", or use a record")
            .in(field);
      }
    }
  }
}
