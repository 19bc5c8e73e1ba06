package dev.keystamp.internal.codec.value.jdk;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.guard.ClassGuard;
import dev.keystamp.internal.codec.reflect.ClassCache;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.reflect.Fingerprints;
import dev.keystamp.internal.codec.reflect.SerialHooks;
import dev.keystamp.internal.codec.value.graph.StandIns;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An object whose state the JDK keeps private and offers only through Java serialization: a rarer
 * JDK value type, an exception, a serializable lambda, or a subclass of a JDK class. The stream
 * holds that one object. What it refers to is taken out and stored by the codec.
 */
public final class JavaStreamSerializer extends StoredSerializer {
  private static final int STREAM_DEPTH = 20;

  /** Hash tables announce several slots for each entry. */
  private static final int SLOTS_PER_BYTE = 4;

  private static final int SLOTS_ALLOWANCE = 1024;

  private static final Pattern VALUE_TYPES =
      Pattern.compile(
          "java\\.util\\.(Vector|Stack|Hashtable|Properties|PriorityQueue|IdentityHashMap"
              + "|JumboEnumSet|GregorianCalendar|JapaneseImperialCalendar|SimpleTimeZone"
              + "|Comparators\\$NullComparator|Collections\\$(?!CopiesList).*)"
              + "|java\\.util\\.concurrent\\.(atomic\\..*|CopyOnWriteArraySet"
              + "|ConcurrentLinked(Queue|Deque)|(Array|Linked|Priority)Blocking(Queue|Deque))"
              + "|java\\.time\\.(?!Ser$)(?!.*\\.Ser$).*|java\\.math\\.MathContext"
              + "|java\\.net\\.Inet([46]|Socket)Address|java\\.sql\\.[A-Za-z]*Warning"
              + "|java\\.lang\\.(StringBuffer|StackTraceElement|invoke\\.SerializedLambda)"
              + "|sun\\.util\\.(BuddhistCalendar|calendar\\.ZoneInfo)");

  /** Where the superclasses, private parts and stand-ins of those types live. */
  private static final Pattern PARTS =
      Pattern.compile(
          "java\\.(lang|math|util|util\\.concurrent(\\.locks)?|time(\\.[a-z]+)?)\\.[^.]+"
              + "|java\\.net\\.InetAddress|java\\.sql\\.(Date|Time|Timestamp)|java\\.io\\.File");

  private static final ClassCache<Boolean> RESOLVES =
      new ClassCache<>(type -> Classes.isOpen(type) && SerialHooks.readResolve(type) != null);

  /** Takes the place of an object that the codec stores. */
  private record Outside(int index) implements Serializable {
    /** What stored streams call this class. */
    static final String NAME = "dev.keystamp.internal.codec.JavaStreamPlan$Outside";
  }

  public JavaStreamSerializer(Class<?> type) {
    super(type, true);
  }

  public static boolean isValueType(Class<?> jdkType) {
    return Serializable.class.isAssignableFrom(jdkType)
        && (Throwable.class.isAssignableFrom(jdkType)
            || VALUE_TYPES.matcher(jdkType.getName()).matches());
  }

  @Override
  public boolean resolves() {
    return true;
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws IOException, ReflectiveOperationException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    List<Object> outside = new ArrayList<>();
    try (Splitter stream = new Splitter(bytes, outside)) {
      stream.writeObject(value);
    } catch (NotSerializableException e) {
      throw Fault.refused(value.getClass(), "holds a " + e.getMessage() + ", which is not stored");
    }
    if (outside.stream().anyMatch(part -> RESOLVES.get(part.getClass()))) {
      checkStandIns(value);
    }
    out.writeCount(outside.size());
    for (Object part : outside) {
      try {
        out.writeValue(part, DeclaredType.ANY);
      } catch (Fault fault) {
        throw locate(fault, value, part);
      }
    }
    out.writeBlock(bytes.toByteArray());
    out.requestTrial();
  }

  /** The stream calls its parts' {@code writeReplace} before the codec gets to see them. */
  private static void checkStandIns(Object owner) throws ReflectiveOperationException {
    List<@Nullable Object> parts = new ArrayList<>();
    for (Field field : Classes.allFields(owner.getClass())) {
      parts.add(!Classes.isTransient(field) && field.trySetAccessible() ? field.get(owner) : null);
    }
    if (owner instanceof Map<?, ?> map) {
      parts.addAll(map.keySet());
      parts.addAll(map.values());
    } else if (owner instanceof Collection<?> collection) {
      parts.addAll(collection);
    } else if (owner instanceof AtomicReference<?> reference) {
      parts.add(reference.get());
    }
    for (Object part : parts) {
      if (part != null && Classes.isOpen(part.getClass())) {
        StandIns.checkFaithful(part);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static Fault locate(Fault fault, Object owner, Object part) {
    try {
      for (Field field : Classes.allFields(owner.getClass())) {
        if (field.trySetAccessible() && field.get(owner) == part) {
          return fault.in(field);
        }
      }
    } catch (IllegalAccessException e) {
      return Fault.of(e);
    }
    return fault;
  }

  @Override
  @SuppressWarnings("BanSerializableRead") // The stream admits only what the guards do.
  public @Nullable Object read(ValueInput in, DeclaredType declared, int number)
      throws IOException, ClassNotFoundException {
    @Nullable Object[] outside = new Object[in.readCount()];
    for (int i = 0; i < outside.length; i++) {
      outside[i] = in.readValue(DeclaredType.ANY);
    }
    try (Joiner stream = new Joiner(in.readBlock(), outside, in.guard(), type)) {
      Object value = stream.readObject();
      in.checkWhenComplete(value);
      return value;
    }
  }

  private static boolean hasStoredForm(Class<?> type) {
    return !Classes.isJdk(type)
        || type.isEnum()
        || JdkType.of(type) != null
        || isValueType(type)
        || EncodedSerializer.of(type) != null;
  }

  private static boolean hasShape(Class<?> type) {
    return !Classes.isJdk(type) && !type.isArray() && type != Outside.class;
  }

  private static final class Splitter extends ObjectOutputStream {
    private final List<Object> outside;
    private boolean started;

    Splitter(OutputStream bytes, List<Object> outside) throws IOException {
      super(bytes);
      this.outside = outside;
      enableReplaceObject(true);
    }

    @Override
    protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
      if (descriptor.forClass() != Outside.class) {
        super.writeClassDescriptor(descriptor);
        return;
      }
      writeUTF(Outside.NAME);
      writeLong(descriptor.getSerialVersionUID());
      writeByte(SC_SERIALIZABLE);
      writeShort(1);
      writeByte('I');
      writeUTF("index");
    }

    @Override
    protected void annotateClass(Class<?> type) throws IOException {
      if (hasShape(type)) {
        writeInt(Fingerprints.of(type));
      }
    }

    @Override
    protected Object replaceObject(Object object) {
      Class<?> type = object.getClass();
      boolean inside =
          !started
              || type.isArray()
              || type == String.class
              || type == StackTraceElement.class
              || type == Classes.LAMBDA
              || !(object instanceof Enum || type.isHidden() || hasStoredForm(type));
      started = true;
      if (inside) {
        return object;
      }
      outside.add(object);
      return new Outside(outside.size() - 1);
    }
  }

  private static final class Joiner extends ObjectInputStream {
    private final @Nullable Object[] outside;
    private final ClassGuard guard;
    private final Class<?> root;
    private long slotsLeft;

    Joiner(byte[] bytes, @Nullable Object[] outside, ClassGuard guard, Class<?> root)
        throws IOException {
      super(new ByteArrayInputStream(bytes));
      this.outside = outside;
      this.guard = guard;
      this.root = root;
      slotsLeft = (long) SLOTS_PER_BYTE * bytes.length + SLOTS_ALLOWANCE;
      enableResolveObject(true);
      setObjectInputFilter(this::limit);
    }

    private ObjectInputFilter.Status limit(ObjectInputFilter.FilterInfo info) {
      slotsLeft -= Math.max(0, info.arrayLength());
      if (slotsLeft < 0 || info.depth() > STREAM_DEPTH) {
        throw Fault.corrupt(root.getName() + " has too large or too deep a serial form");
      }
      ObjectInputFilter global = ObjectInputFilter.Config.getSerialFilter();
      if (global != null
          && info.serialClass() != Outside.class
          && global.checkInput(info) == ObjectInputFilter.Status.REJECTED) {
        throw Fault.refused(root, "has a serial form that is rejected by jdk.serialFilter");
      }
      return ObjectInputFilter.Status.ALLOWED;
    }

    @Override
    protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
      ObjectStreamClass read = super.readClassDescriptor();
      return read.getName().equals(Outside.NAME) ? ObjectStreamClass.lookup(Outside.class) : read;
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor) throws IOException {
      String name = descriptor.getName();
      if (name.equals(Outside.class.getName())) {
        return Outside.class;
      }
      Class<?> type = inRootHierarchy(name);
      if (type == null) {
        type = guard.load(name, Object.class);
        boolean inert = type.isArray() || type.isInterface() || !Classes.isJdk(type);
        if (!inert && !isValueType(type) && !PARTS.matcher(name).matches()) {
          throw Fault.refused(type, "is not one of the JDK's value types");
        }
      }
      if (hasShape(type) && readInt() != Fingerprints.of(type)) {
        throw Fault.changed(type);
      }
      return type;
    }

    private @Nullable Class<?> inRootHierarchy(String name) {
      for (Class<?> level : Classes.hierarchy(root)) {
        if (level.getName().equals(name)) {
          return level;
        }
      }
      return null;
    }

    @Override
    protected Class<?> resolveProxyClass(String[] interfaces) {
      throw Fault.refused("a dynamic proxy is never stored");
    }

    @Override
    protected @Nullable Object resolveObject(Object object) {
      return object instanceof Outside part ? outside[part.index()] : object;
    }
  }
}
