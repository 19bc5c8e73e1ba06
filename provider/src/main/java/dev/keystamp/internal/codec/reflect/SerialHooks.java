package dev.keystamp.internal.codec.reflect;

import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** Finds the methods by which a class takes part in Java serialization; null where it has none. */
public final class SerialHooks {
  private SerialHooks() {}

  public static @Nullable Method writeObject(Class<?> level) {
    return own(level, "writeObject", ObjectOutputStream.class);
  }

  public static @Nullable Method readObject(Class<?> level) {
    return own(level, "readObject", ObjectInputStream.class);
  }

  public static @Nullable Method writeReplace(Class<?> type) {
    return inherited(type, "writeReplace");
  }

  public static @Nullable Method readResolve(Class<?> type) {
    return inherited(type, "readResolve");
  }

  private static @Nullable Method own(Class<?> level, String name, Class<?> stream) {
    Method method = level.isRecord() ? null : declaredMethod(level, name, stream);
    return method != null && Modifier.isPrivate(method.getModifiers()) && method.trySetAccessible()
        ? method
        : null;
  }

  private static @Nullable Method declaredMethod(
      Class<?> level, String name, Class<?>... parameters) {
    try {
      Method method = level.getDeclaredMethod(name, parameters);
      return Modifier.isStatic(method.getModifiers()) ? null : method;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  private static @Nullable Method inherited(Class<?> type, String name) {
    for (Class<?> level = type;
        level != null && !Classes.isJdk(level);
        level = level.getSuperclass()) {
      Method method = declaredMethod(level, name);
      if (method != null) {
        int access = method.getModifiers();
        boolean inherited =
            Modifier.isPublic(access)
                || Modifier.isProtected(access)
                || (!Modifier.isPrivate(access)
                    && level.getPackageName().equals(type.getPackageName()));
        return level == type || inherited ? Classes.open(method) : null;
      }
    }
    return null;
  }
}
