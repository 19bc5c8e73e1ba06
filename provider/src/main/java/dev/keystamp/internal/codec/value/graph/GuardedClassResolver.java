package dev.keystamp.internal.codec.value.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import com.esotericsoftware.kryo.util.Util;
import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the tag that says which class an object has. A class gets its serializer only
 * after it has passed the guard, and only if its fingerprint is the stored one.
 */
@SuppressWarnings("rawtypes") // Kryo's own signatures are raw.
final class GuardedClassResolver extends DefaultClassResolver {
  private final KryoPool pool;

  GuardedClassResolver(KryoPool pool) {
    this.pool = pool;
  }

  /** For users' serializers: a class alone is stored like any {@code Class} value. */
  @Override
  public @Nullable Registration writeClass(Output output, @Nullable Class type) {
    kryo.writeClassAndObject(output, type);
    return type == null ? null : kryo.getRegistration(type);
  }

  @Override
  public @Nullable Registration readClass(Input input) {
    Object type = ValueInput.of(input).readValue(DeclaredType.of(Class.class));
    return type == null ? null : kryo.getRegistration((Class) type);
  }

  @Override
  public Registration registerImplicit(Class type) {
    return pool.guard.mayRetain(type)
        ? super.registerImplicit(type)
        : new Registration(type, kryo.getDefaultSerializer(type), NAME);
  }

  StoredSerializer serializerFor(Class<?> type) {
    StoredSerializer known = pool.admitted.get(type);
    return known != null ? known : admit(type);
  }

  private StoredSerializer admit(Class<?> type) {
    Class<?> parent = type.getSuperclass();
    Class<?> named = parent != null && parent.isEnum() ? parent : type;
    pool.guard.admit(named);
    Registration registered = getRegistration(named);
    Serializer<?> chosen =
        registered != null ? registered.getSerializer() : kryo.getDefaultSerializer(named);
    boolean fixed = named == String.class || Util.isWrapperClass(named);
    StoredSerializer serializer =
        fixed || chosen instanceof TaggedSerializer
            ? pool.serializers.of(named)
            : new UserSerializer(named, chosen.getClass());
    if (pool.guard.mayRetain(type)) {
      pool.admitted.put(type, serializer);
    }
    return serializer;
  }

  void writeTag(ValueOutput out, StoredSerializer serializer, Class<?> holder) {
    if (serializer.tag != Tag.NAMED) {
      out.writeByte(serializer.tag);
      return;
    }
    for (int i = 0; i < out.classes.size; i++) {
      if (out.classes.named[i].type == serializer.type) {
        out.writeCount(Tag.FIRST_SEEN + i);
        return;
      }
    }
    out.classes.add(serializer);
    out.writeByte(holder == serializer.type ? Tag.DECLARED : Tag.NAMED);
    out.writeInt(serializer.fingerprint);
    if (holder != serializer.type) {
      out.writeBlock(serializer.name);
    }
  }

  StoredSerializer readTagged(ValueInput in, int tag, Class<?> holder) {
    if (tag == Tag.NAMED || tag == Tag.DECLARED) {
      StoredSerializer first = readFirst(in, tag == Tag.NAMED, holder);
      in.classes.add(first);
      return first;
    }
    if (tag < 0 || tag >= Tag.FIRST_SEEN + in.classes.size) {
      throw Fault.corrupt("unknown tag " + tag);
    }
    StoredSerializer serializer =
        tag < Tag.FIRST_SEEN
            ? pool.serializers.withTag(tag)
            : in.classes.named[tag - Tag.FIRST_SEEN];
    if (!holder.isAssignableFrom(serializer.type)
        && !Classes.holdsLambda(holder, serializer.type)) {
      throw Fault.misplaced(serializer.type, holder);
    }
    return serializer;
  }

  private StoredSerializer readFirst(ValueInput in, boolean named, Class<?> holder) {
    int fingerprint = in.readInt();
    int place = fingerprint & (pool.recent.length - 1);
    StoredSerializer recent = pool.recent[place];
    if (recent != null
        && recent.fingerprint == fingerprint
        && (named
            ? holder.isAssignableFrom(recent.type) && in.skipBlock(recent.name)
            : holder == recent.type)) {
      return recent;
    }
    Class<?> type =
        named ? load(new String(in.readBytes(in.readUnsigned()), UTF_8), holder) : holder;
    StoredSerializer serializer = serializerFor(type);
    if (serializer.tag != Tag.NAMED || serializer.fingerprint != fingerprint) {
      throw Fault.changed(type);
    }
    if (pool.guard.mayRetain(type)) {
      pool.recent[place] = serializer;
    }
    return serializer;
  }

  private Class<?> load(String name, Class<?> holder) {
    return name.equals(Classes.LAMBDA.getName()) && Classes.holdsLambda(holder, Classes.LAMBDA)
        ? Classes.LAMBDA
        : pool.guard.load(name, holder);
  }
}
