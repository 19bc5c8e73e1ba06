package dev.keystamp.internal.codec.value.jdk;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.codec.reflect.Classes;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Learns what the JDK's containers keep private, from their documented serial forms. Nothing is
 * written, and no element is visited.
 */
final class JdkContainerProbe extends ObjectOutputStream {
  private boolean started;
  private @Nullable Object firstPart;
  private @Nullable Class<?> enumType;

  private JdkContainerProbe(Object container) throws IOException {
    super(OutputStream.nullOutputStream());
    enableReplaceObject(true);
    writeObject(container);
  }

  /**
   * The collection inside an unmodifiable or synchronized wrapper. Storing that, instead of what
   * iterating gives, keeps its ordering rules and leaves a lazy collection unloaded.
   */
  static Object backingOf(Object wrapper) throws IOException {
    try (JdkContainerProbe internals = new JdkContainerProbe(wrapper)) {
      Object part = internals.firstPart;
      if (part instanceof Map || part instanceof Collection) {
        // A synchronized wrapper guards its backing, so it is copied under the wrapper's lock.
        return wrapper.getClass().getName().contains("Synchronized") ? copy(wrapper, part) : part;
      }
    }
    // The backing writes a stand-in of its own, as immutable collections do.
    if (wrapper instanceof Map<?, ?> map) {
      return new LinkedHashMap<>(map);
    }
    Collection<?> elements = (Collection<?>) wrapper;
    return wrapper instanceof Set ? new LinkedHashSet<>(elements) : new ArrayList<>(elements);
  }

  /** The key type of an {@link EnumMap} or the element type of an {@link EnumSet}. */
  static Class<?> enumTypeOf(Object container) throws IOException {
    Collection<?> keys =
        container instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) container;
    if (!keys.isEmpty()) {
      return ((Enum<?>) keys.iterator().next()).getDeclaringClass();
    }
    try (JdkContainerProbe internals = new JdkContainerProbe(container)) {
      return requireNonNull(internals.enumType);
    }
  }

  private static Object copy(Object lock, Object backing) {
    synchronized (lock) {
      if (!Classes.isJdk(backing.getClass())) {
        return backing;
      } else if (backing instanceof ArrayList<?> list) {
        return list.clone();
      } else if (backing instanceof HashMap<?, ?> map) {
        return map.clone();
      } else if (backing instanceof HashSet<?> set) {
        return set.clone();
      }
      return backing instanceof TreeMap<?, ?> map ? map.clone() : backing;
    }
  }

  @Override
  protected void writeClassDescriptor(ObjectStreamClass descriptor) {
    if (enumType == null && descriptor.forClass().isEnum()) {
      enumType = descriptor.forClass();
    }
  }

  @Override
  protected @Nullable Object replaceObject(Object object) {
    if (!started) {
      started = true;
      return object;
    }
    if (firstPart == null) {
      firstPart = object;
    }
    return null;
  }
}
