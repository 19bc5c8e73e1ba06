package dev.keystamp.internal.codec;

import java.io.Externalizable;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * A class with {@code writeObject}, {@code readObject} or {@link Externalizable} methods. They run
 * against streams that lead back into the codec, so what they write is guarded like anything else.
 */
final class HookedPlan extends ObjectPlan {
  /** What a hook can write. The positions are stored: add only at the end. */
  enum Item {
    END,
    FIELDS,
    NAMED_FIELDS,
    OBJECT,
    DATA
  }

  /** One class of the hierarchy. */
  record Level(
      Class<?> type, List<Slot> slots, @Nullable Method writeHook, @Nullable Method readHook) {
    static Level of(Class<?> type) {
      return new Level(
          type, Slot.declaredBy(type), HookedPlan.writeHook(type), HookedPlan.readHook(type));
    }
  }

  private final List<Level> levels = new ArrayList<>();
  private final ObjectInstantiator<?> allocator;
  private final @Nullable Constructor<?> externalConstructor;

  HookedPlan(Class<?> type) {
    super(type);
    allocator = Classes.allocator(type);
    if (Externalizable.class.isAssignableFrom(type)) {
      externalConstructor = Classes.noArgumentConstructor(type);
      levels.add(new Level(type, List.of(), null, null));
    } else {
      externalConstructor = null;
      for (Class<?> level : Classes.hierarchy(type)) {
        levels.add(Level.of(level));
      }
    }
  }

  static boolean isNeeded(Class<?> type) {
    for (Class<?> level : Classes.hierarchy(type)) {
      if (writeHook(level) != null || readHook(level) != null) {
        return true;
      }
    }
    return Externalizable.class.isAssignableFrom(type);
  }

  static @Nullable Method writeHook(Class<?> level) {
    return hook(level, "writeObject", ObjectOutputStream.class);
  }

  static @Nullable Method readHook(Class<?> level) {
    return hook(level, "readObject", ObjectInputStream.class);
  }

  private static @Nullable Method hook(Class<?> level, String name, Class<?> stream) {
    Method method = level.isRecord() ? null : Classes.declaredMethod(level, name, stream);
    return method != null && Modifier.isPrivate(method.getModifiers()) && method.trySetAccessible()
        ? method
        : null;
  }

  @Override
  void write(GraphWriter out, Object value, Declared declared, int number) throws Exception {
    out.born(number);
    for (Level level : levels) {
      try (HookOutput stream = new HookOutput(out, level, value)) {
        if (value instanceof Externalizable external) {
          if (externalConstructor == null) {
            throw Fault.refused(type, "is Externalizable but has no no-argument constructor");
          }
          external.writeExternal(stream);
        } else if (level.writeHook() != null) {
          level.writeHook().invoke(value, stream);
        } else {
          stream.defaultWriteObject();
        }
        stream.end();
      }
    }
  }

  @Override
  @Nullable Object read(GraphReader in, Declared declared, int number) throws Exception {
    Object instance =
        externalConstructor == null ? allocator.newInstance() : externalConstructor.newInstance();
    in.born(number, instance);
    for (Level level : levels) {
      try (HookInput stream = HookInput.reading(in, level, instance)) {
        if (instance instanceof Externalizable external) {
          external.readExternal(stream);
        } else if (level.readHook() != null) {
          level.readHook().invoke(instance, stream);
        } else {
          stream.defaultReadObject();
        }
      }
    }
    return resolve(in, instance);
  }
}
