package dev.keystamp.internal.codec;

import static java.lang.invoke.MethodType.methodType;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Externalizable;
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
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.objenesis.ObjenesisStd;
import org.objenesis.instantiator.ObjectInstantiator;

/** Reflection that keys and values share. */
final class Classes {
  private static final ClassCache<Integer> FINGERPRINTS = new ClassCache<>(Classes::digest);

  private Classes() {}

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** Whether {@code loader} keeps the class alive anyway. */
  static boolean outlives(Class<?> type, @Nullable ClassLoader loader) {
    ClassLoader owner = type.getClassLoader();
    for (ClassLoader next = loader; owner != null && next != null; next = next.getParent()) {
      if (owner.equals(next)) {
        return true;
      }
    }
    return owner == null;
  }

  /** The class and its superclasses that are not the JDK's, the most general first. */
  static List<Class<?>> hierarchy(Class<?> type) {
    List<Class<?>> levels = new ArrayList<>();
    for (Class<?> level = type; level != null && !isJdk(level); level = level.getSuperclass()) {
      levels.add(0, level);
    }
    return levels;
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
  static List<Field> allFields(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> level : hierarchy(type)) {
      fields.addAll(declaredFields(level));
    }
    return fields;
  }

  /** The fields of one class that a value stores, in stored order. */
  static List<Field> storedFields(Class<?> level) {
    Map<String, Field> fields = level.isRecord() ? new LinkedHashMap<>() : new TreeMap<>();
    for (Field field : declaredFields(level)) {
      if (!isTransient(field)) {
        fields.put(field.getName(), field);
      }
    }
    return List.copyOf(fields.values());
  }

  static boolean isTransient(Field field) {
    return Modifier.isTransient(field.getModifiers());
  }

  /** Whether all of the class's state is in fields that Keystamp may read and set. */
  static boolean isOpen(Class<?> type) {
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

  static <T extends AccessibleObject> T open(T member) {
    if (!member.trySetAccessible()) {
      throw Fault.refused(member + " is in a package that its module does not open to Keystamp");
    }
    return member;
  }

  /** An instance method that this very class declares, or null. */
  static @Nullable Method declaredMethod(Class<?> level, String name, Class<?>... parameters) {
    try {
      Method method = level.getDeclaredMethod(name, parameters);
      return Modifier.isStatic(method.getModifiers()) ? null : method;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  /** The class's {@code writeReplace} or {@code readResolve}, its own or inherited, or null. */
  static @Nullable Method substitution(Class<?> type, String name) {
    for (Class<?> level = type; level != null && !isJdk(level); level = level.getSuperclass()) {
      Method method = declaredMethod(level, name);
      if (method != null) {
        int access = method.getModifiers();
        boolean inherited =
            Modifier.isPublic(access)
                || Modifier.isProtected(access)
                || (!Modifier.isPrivate(access)
                    && level.getPackageName().equals(type.getPackageName()));
        return level == type || inherited ? open(method) : null;
      }
    }
    return null;
  }

  static @Nullable Constructor<?> noArgumentConstructor(Class<?> type) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      return constructor.trySetAccessible() ? constructor : null;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  static Constructor<?> canonicalConstructor(Class<?> record) {
    List<Field> fields = declaredFields(record);
    Class<?>[] types = new Class<?>[fields.size()];
    for (int i = 0; i < types.length; i++) {
      types[i] = fields.get(i).getType();
    }
    try {
      return open(record.getDeclaredConstructor(types));
    } catch (NoSuchMethodException e) {
      throw Fault.of(e);
    }
  }

  /** Makes instances without running a constructor. */
  static ObjectInstantiator<?> allocator(Class<?> type) {
    if (Modifier.isAbstract(type.getModifiers())) {
      throw Fault.changed(type);
    }
    return new ObjenesisStd(false).getInstantiatorOf(type);
  }

  /** What a field of this type holds before it is set. */
  static @Nullable Object zero(Class<?> type) {
    return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null;
  }

  static Class<?> boxed(Class<?> type) {
    return type.isPrimitive() ? methodType(type).wrap().returnType() : type;
  }

  /** A digest of everything in a class that decides what its stored bytes mean. */
  static int fingerprint(Class<?> type) {
    return FINGERPRINTS.get(type);
  }

  static int checksum(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(UTF_8));
    return (int) crc.getValue();
  }

  private static int digest(Class<?> type) {
    StringBuilder shape = new StringBuilder(type.getName());
    if (type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        shape.append(',').append(((Enum<?>) constant).name());
      }
      return checksum(shape.toString());
    }
    shape.append(Externalizable.class.isAssignableFrom(type) ? "!" : "");
    for (Class<?> level : hierarchy(type)) {
      shape.append('/').append(serialVersion(level));
      shape.append(HookedPlan.writeHook(level) == null ? "" : "w");
      shape.append(HookedPlan.readHook(level) == null ? "" : "r");
      for (Field field : storedFields(level)) {
        shape.append(';').append(field.getName());
        shape.append(':').append(field.getGenericType().getTypeName());
      }
    }
    return checksum(shape.toString());
  }

  private static String serialVersion(Class<?> level) {
    try {
      Field field = level.getDeclaredField("serialVersionUID");
      boolean readable = Modifier.isStatic(field.getModifiers()) && field.trySetAccessible();
      return readable ? String.valueOf(field.get(null)) : "";
    } catch (NoSuchFieldException | IllegalAccessException e) {
      return "";
    }
  }
}
