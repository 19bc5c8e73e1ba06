package dev.keystamp.internal.codec.guard;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.io.ObjectInputFilter;
import java.lang.reflect.InvocationHandler;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads the classes that stored bytes name, without initialising them, and decides which of them
 * may be instantiated. Encoding asks the same question, so that a put fails instead of every get.
 */
public final class ClassGuard {
  private final ClassLoader loader;
  private final List<String> allowed;
  private final Map<String, Class<?>> loaded = new ConcurrentHashMap<>();
  private final Set<Class<?>> admitted = ConcurrentHashMap.newKeySet();

  /** Takes the patterns of {@code allowed-classes}; without any, only the default guards apply. */
  public ClassGuard(ClassLoader loader, List<String> allowed) {
    this.loader = loader;
    this.allowed = allowed;
  }

  /** Whether remembering this class keeps no further class loader alive. */
  public boolean mayRetain(Class<?> type) {
    return Classes.outlives(type, loader);
  }

  /** Finds an admitted class that {@code holder} can hold, preferring the holder itself. */
  public Class<?> load(String name, Class<?> holder) {
    Class<?> type = holder.getName().equals(name) ? holder : find(name);
    if (!holder.isAssignableFrom(type)) {
      throw Fault.misplaced(type, holder);
    }
    admit(type);
    return type;
  }

  /** Checks an application class. Which JDK classes have a stored form is decided elsewhere. */
  public void admit(Class<?> type) {
    if (admitted.contains(type)) {
      return;
    }
    if (type.isArray()) {
      admit(type.getComponentType());
      return;
    }
    for (Class<?> ancestor : Classes.supertypes(type)) {
      if (ancestor != InvocationHandler.class || !KnownClasses.HARMLESS_HANDLERS.includes(type)) {
        checkName(type.getName(), ancestor.getName());
      }
    }
    if (!Classes.isJdk(type)) {
      checkLists(type);
    }
    if (mayRetain(type)) {
      admitted.add(type);
    }
  }

  private Class<?> find(String name) {
    Class<?> type = loaded.get(name);
    if (type == null) {
      checkName(name, name);
      try {
        type = Class.forName(name, false, loader);
      } catch (ClassNotFoundException | LinkageError e) {
        throw new Fault(Undecodable.CLASS_MISSING, name + " is not known to the class loader", e);
      }
      loaded.put(name, type);
    }
    return type;
  }

  private void checkLists(Class<?> type) {
    // A lambda has no name of its own that a list could hold.
    Class<?> named = type.isHidden() ? type.getNestHost() : type;
    if (!allowed.isEmpty()
        && !KnownClasses.ALWAYS_ALLOWED.includes(named)
        && allowed.stream().noneMatch(p -> matches(p, named))) {
      throw Fault.refused(named, "is not listed in allowed-classes");
    }
    ObjectInputFilter filter = ObjectInputFilter.Config.getSerialFilter();
    if (filter != null) {
      for (Class<?> level : Classes.hierarchy(named)) {
        if (filter.checkInput(new ClassQuery(level)) == ObjectInputFilter.Status.REJECTED) {
          throw Fault.refused(level, "is rejected by jdk.serialFilter");
        }
      }
    }
  }

  private static boolean matches(String pattern, Class<?> type) {
    if (pattern.endsWith(".**")) {
      return type.getName().startsWith(pattern.substring(0, pattern.length() - 2));
    }
    return pattern.equals(type.getName()) || pattern.equals(type.getPackageName() + ".*");
  }

  private static void checkName(String name, String ancestor) {
    String denied = KnownClasses.DENIED.match(ancestor);
    if (denied != null) {
      throw Fault.refused(name + " is never stored, because rebuilding " + denied + "* is unsafe");
    }
  }

  /** Asks the JVM's filter about a class alone. */
  private record ClassQuery(Class<?> serialClass) implements ObjectInputFilter.FilterInfo {
    @Override
    public long arrayLength() {
      return -1;
    }

    @Override
    public long depth() {
      return 1;
    }

    @Override
    public long references() {
      return 0;
    }

    @Override
    public long streamBytes() {
      return 0;
    }
  }
}
