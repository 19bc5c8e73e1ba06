package dev.keystamp.internal.codec;

import dev.keystamp.internal.codec.UndecodableException.Reason;
import java.io.ObjectInputFilter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads the classes that stored bytes name, without initialising them, and decides which of them
 * may be instantiated. Encoding asks the same question, so that a put fails instead of every get.
 */
final class ClassGuard {
  /** Names, or their beginnings, of classes and supertypes that act when they are rebuilt. */
  private static final List<String> DENIED =
      List.of(
          "java.lang.ClassLoader",
          "java.lang.Process",
          "java.lang.reflect.InvocationHandler",
          "java.lang.reflect.Proxy",
          "java.rmi.",
          "javax.el.",
          "javax.management.",
          "javax.naming.",
          "javax.script.",
          "javax.sql.",
          "javax.swing.",
          "javax.xml.transform.Templates",
          "jakarta.el.",
          "bsh.",
          "ch.qos.logback.core.db.",
          "clojure.lang.AFunction",
          "clojure.inspector",
          "com.fasterxml.jackson.databind.node.POJONode",
          "com.mchange.",
          "com.rometools.rome.feed.impl.",
          "com.sun.syndication.feed.impl.",
          "com.vaadin.data.util.",
          "groovy.lang.Closure",
          "groovy.util.Expando",
          "javassist.",
          "net.sf.json.",
          "org.apache.click.",
          "org.apache.commons.beanutils.",
          "org.apache.commons.collections.Transformer",
          "org.apache.commons.collections.functors.",
          "org.apache.commons.collections.keyvalue.TiedMapEntry",
          "org.apache.commons.collections4.Transformer",
          "org.apache.commons.collections4.functors.",
          "org.apache.commons.collections4.keyvalue.TiedMapEntry",
          "org.apache.commons.fileupload.",
          "org.apache.myfaces.",
          "org.apache.wicket.util.upload.",
          "org.apache.xalan.",
          "org.apache.xbean.naming.",
          "org.apache.xpath.",
          "org.aspectj.weaver.",
          "org.codehaus.groovy.runtime.",
          "org.hibernate.engine.spi.TypedValue",
          "org.hibernate.property.access.spi.Getter",
          "org.jboss.interceptor.",
          "org.jboss.weld.interceptor.",
          "org.mozilla.javascript.",
          "org.python.",
          "org.springframework.aop.",
          "org.springframework.beans.factory.",
          "org.springframework.core.SerializableTypeWrapper",
          "org.springframework.jndi.",
          "org.springframework.transaction.jta.");

  private final ClassLoader loader;
  private final List<String> allowed;
  private final Map<String, Class<?>> loaded = new ConcurrentHashMap<>();
  private final Set<Class<?>> admitted = ConcurrentHashMap.newKeySet();

  ClassGuard(CodecOptions options) {
    loader = options.loader();
    allowed = options.allowedClasses();
  }

  /** Whether remembering this class keeps no further class loader alive. */
  boolean mayRetain(Class<?> type) {
    return Classes.outlives(type, loader);
  }

  /** Finds an admitted class that {@code holder} can hold, preferring the holder itself. */
  Class<?> load(String name, Class<?> holder) {
    Class<?> type = holder.getName().equals(name) ? holder : find(name);
    if (!holder.isAssignableFrom(type)) {
      throw misplaced(type, holder);
    }
    admit(type);
    return type;
  }

  static Fault misplaced(Class<?> type, Class<?> holder) {
    return Fault.refused(type, "does not fit the declared type " + holder.getTypeName());
  }

  /** Checks an application class. Which JDK classes have a stored form is decided elsewhere. */
  void admit(Class<?> type) {
    if (admitted.contains(type)) {
      return;
    }
    if (type.isArray()) {
      admit(type.getComponentType());
      return;
    }
    checkAncestry(type, type);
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
        throw new Fault(Reason.CLASS_MISSING, name + " is not known to the class loader", e);
      }
      loaded.put(name, type);
    }
    return type;
  }

  private void checkLists(Class<?> type) {
    // A lambda has no name of its own that a list could hold.
    Class<?> named = type.isHidden() ? type.getNestHost() : type;
    if (!allowed.isEmpty() && allowed.stream().noneMatch(p -> matches(p, named))) {
      throw Fault.refused(named, "is not listed in allowed-classes");
    }
    ObjectInputFilter filter = ObjectInputFilter.Config.getSerialFilter();
    if (filter != null) {
      for (Class<?> level : Classes.hierarchy(named)) {
        if (filter.checkInput(new Question(level)) == ObjectInputFilter.Status.REJECTED) {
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

  private static void checkAncestry(Class<?> type, Class<?> ancestor) {
    checkName(type.getName(), ancestor.getName());
    if (ancestor.getSuperclass() != null) {
      checkAncestry(type, ancestor.getSuperclass());
    }
    for (Class<?> implemented : ancestor.getInterfaces()) {
      checkAncestry(type, implemented);
    }
  }

  private static void checkName(String name, String ancestor) {
    for (String denied : DENIED) {
      if (ancestor.startsWith(denied)) {
        throw Fault.refused(
            name + " is never stored, because rebuilding " + denied + "* is unsafe");
      }
    }
  }

  /** Asks the JVM's filter about a class alone. */
  private record Question(Class<?> serialClass) implements ObjectInputFilter.FilterInfo {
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
