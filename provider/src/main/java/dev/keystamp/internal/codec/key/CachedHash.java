package dev.keystamp.internal.codec.key;

import dev.keystamp.internal.codec.guard.KnownClasses;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.SerialHooks;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Computes again the hash that a class keeps in a field. */
public final class CachedHash {
  private CachedHash() {}

  /** Whether a field's type and name suggest a cached hash; only its behaviour can confirm it. */
  public static boolean mayBe(Field field) {
    String name = field.getName().toLowerCase(Locale.ROOT);
    return field.getType() == int.class
        && (name.contains("hash") || name.equals("h") || name.equals("hc"));
  }

  /** Whether the field holds just what {@link #compute} gives for the object's other fields. */
  public static boolean isDerived(Field hash, Object owner) throws ReflectiveOperationException {
    int stored = hash.getInt(owner);
    try {
      return stored != 0 && stored == owner.hashCode() && stored == compute(hash, owner);
    } catch (RuntimeException cannotBeComputed) {
      return false;
    }
  }

  /** The hash code that the object would have if it had been made in this JVM. */
  public static int compute(Field hash, Object owner) throws ReflectiveOperationException {
    KeyShape shape = KeyShape.of(owner.getClass());
    KeyShape.KeyField part =
        shape.parts.stream().filter(p -> p.field().equals(hash)).findFirst().orElseThrow();
    @Nullable Object[] values = shape.valuesOf(owner);
    values[part.index()] = null;
    int lazy = shape.build(values).hashCode();
    return lazy != 0 ? lazy : rebuild(shape, part, values).hashCode();
  }

  /** Asks the class's {@code readObject}, then its constructors, then uses the usual formula. */
  static Object rebuild(KeyShape shape, KeyShape.KeyField hash, @Nullable Object[] values)
      throws ReflectiveOperationException {
    List<KeyShape.KeyField> others = new ArrayList<>();
    List<@Nullable Object> contents = new ArrayList<>();
    for (KeyShape.KeyField part : shape.parts) {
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
    if (KnownClasses.HASHED_BY_ID.includes(shape.type)) {
      return Objects.hashCode(values[shape.part("id").index()]);
    }
    return Arrays.deepHashCode(contents.toArray());
  }

  private static boolean runReadHook(Object key, Class<?> owner) {
    Method hook = SerialHooks.readObject(owner);
    if (hook == null) {
      return false;
    }
    try (ObjectInputStream stream = new NoInput()) {
      hook.invoke(key, stream);
      return true;
    } catch (IOException | ReflectiveOperationException needsMoreThanFields) {
      return false;
    }
  }

  /** Calls a constructor that takes exactly the other fields; null if this one does not. */
  private static @Nullable Object construct(
      Constructor<?> constructor, List<KeyShape.KeyField> parts, List<@Nullable Object> contents) {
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

  /** The stream for the {@code readObject} of a key whose fields are set already. */
  private static final class NoInput extends ObjectInputStream {
    NoInput() throws IOException {}

    @Override
    public void defaultReadObject() {}

    @Override
    protected Object readObjectOverride() throws EOFException {
      throw new EOFException();
    }

    @Override
    public void close() {}
  }
}
