package dev.keystamp.internal.codec;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Computes again the hash that a key class keeps in a field. */
final class CachedHash {
  private CachedHash() {}

  /** Asks the class's {@code readObject}, then its constructors, then uses the usual formula. */
  static Object rebuild(KeyShape shape, KeyShape.Part hash, @Nullable Object[] values)
      throws ReflectiveOperationException {
    List<KeyShape.Part> others = new ArrayList<>();
    List<@Nullable Object> contents = new ArrayList<>();
    for (KeyShape.Part part : shape.parts) {
      if (part.index() != hash.index() && !Classes.isTransient(part.field())) {
        others.add(part);
        contents.add(values[part.index()] == null ? part.zero() : values[part.index()]);
      }
    }
    Object hooked = shape.build(values);
    if (runReadHook(hooked, hash.field().getDeclaringClass()) && hooked.hashCode() != 0) {
      return hooked;
    }
    @Nullable Object[] complete = values.clone();
    for (Constructor<?> constructor : shape.type.getDeclaredConstructors()) {
      Object built = construct(constructor, others, contents);
      if (built != null) {
        complete[hash.index()] = hash.field().get(built);
        Object key = shape.build(complete);
        if (key.equals(built)) {
          return key;
        }
      }
    }
    complete[hash.index()] = formula(shape, values, contents);
    return shape.build(complete);
  }

  private static int formula(
      KeyShape shape, @Nullable Object[] values, List<@Nullable Object> contents) {
    if (shape.type.getName().equals("org.hibernate.cache.internal.BasicCacheKeyImplementation")) {
      return Objects.hashCode(values[shape.part("id").index()]);
    }
    return Arrays.deepHashCode(contents.toArray());
  }

  private static boolean runReadHook(Object key, Class<?> owner) {
    Method hook = HookedPlan.readHook(owner);
    if (hook == null) {
      return false;
    }
    try (HookInput stream = HookInput.empty(HookedPlan.Level.of(owner), key)) {
      hook.invoke(key, stream);
      return true;
    } catch (IOException | ReflectiveOperationException needsMoreThanFields) {
      return false;
    }
  }

  /** Calls a constructor that takes exactly the other fields; null if this one does not. */
  private static @Nullable Object construct(
      Constructor<?> constructor, List<KeyShape.Part> parts, List<@Nullable Object> contents) {
    Class<?>[] parameters = constructor.getParameterTypes();
    if (parameters.length != parts.size() || !constructor.trySetAccessible()) {
      return null;
    }
    @Nullable Object[] arguments = new Object[parameters.length];
    BitSet used = new BitSet();
    for (int i = 0; i < parameters.length; i++) {
      int match = used.nextClearBit(0);
      while (match < parts.size()
          && !parameters[i].isAssignableFrom(parts.get(match).field().getType())) {
        match = used.nextClearBit(match + 1);
      }
      if (match >= parts.size()) {
        return null;
      }
      used.set(match);
      arguments[i] = contents.get(match);
    }
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException refusesTheseArguments) {
      return null;
    }
  }
}
