package dev.keystamp.internal.codec.key;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.Classes;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deals with a class whose instances equal those of other classes, which have other fields. Byte
 * strings, of which libraries have slices and ropes, are rebuilt from their bytes. Containers such
 * as multisets are refused.
 */
final class Equivalents {
  private final @Nullable Method toBytes;
  private final @Nullable Method fromBytes;

  Equivalents(Class<?> type, Class<?> equalsOwner) {
    for (Class<?> contract : Classes.supertypes(type)) {
      if (isContainerContract(contract)) {
        throw Fault.refused(
            type,
            "equals every "
                + contract.getName()
                + " with the same contents, however it holds them; use a List, Set or Map, or add"
                + " a KeyMapper");
      }
    }
    toBytes = method(equalsOwner, "toByteArray");
    fromBytes =
        Stream.of("copyFrom", "of")
            .map(name -> method(equalsOwner, name, byte[].class))
            .filter(Objects::nonNull)
            .filter(
                m ->
                    Modifier.isStatic(m.getModifiers()) && m.getReturnType().isAssignableFrom(type))
            .findFirst()
            .orElse(null);
  }

  /** A kind of collection that the JDK lacks, or a container whose interface defines equality. */
  private static boolean isContainerContract(Class<?> type) {
    if (!type.isInterface() || Classes.isJdk(type) || method(type, "isEmpty") == null) {
      return false;
    }
    Method equals = method(type, "equals", Object.class);
    boolean bag =
        Collection.class.isAssignableFrom(type)
            && !List.class.isAssignableFrom(type)
            && !Set.class.isAssignableFrom(type);
    return bag || (equals != null && equals.getDeclaringClass() == type);
  }

  private static @Nullable Method method(Class<?> type, String name, Class<?>... parameters) {
    try {
      Method method = type.getMethod(name, parameters);
      return type.isInterface() || method.trySetAccessible() ? method : null;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  /** An equal key that is built in the one way that all equal keys are. */
  Object plainest(Object key) throws ReflectiveOperationException {
    if (toBytes == null || fromBytes == null || toBytes.getReturnType() != byte[].class) {
      return key;
    }
    Object rebuilt = fromBytes.invoke(null, toBytes.invoke(key));
    return rebuilt != null && key.equals(rebuilt) ? rebuilt : key;
  }
}
