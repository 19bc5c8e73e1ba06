package dev.keystamp.internal.codec.value.graph;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.guard.KnownClasses;
import dev.keystamp.internal.codec.reflect.ClassCache;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.reflect.SerialHooks;
import java.lang.reflect.Method;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores what a class's {@code writeReplace} returns in place of its objects. */
public final class StandIns {
  private static final ClassCache<Optional<Method>> RESOLVERS =
      new ClassCache<>(type -> Optional.ofNullable(SerialHooks.readResolve(type)));

  private final ValueOutput out;
  private final IdentityHashMap<Object, @Nullable Object> replacements = new IdentityHashMap<>();

  StandIns(ValueOutput out) {
    this.out = out;
  }

  void write(Object value, StoredSerializer own, DeclaredType declared) throws Throwable {
    if (!replacements.containsKey(value)) {
      Object replacement = replace(value);
      checkFaithful(value, replacement);
      replacements.put(value, replacement);
    }
    Object replacement = replacements.get(value);
    if (replacement == null) {
      out.writeByte(Tag.NULL);
      return;
    }
    if (replacement.getClass() == value.getClass()) {
      out.kryo.write(out, replacement, own, declared, false);
      return;
    }
    if (value instanceof Set || value instanceof Map) {
      out.hashedOnce();
    }
    StoredSerializer next = out.kryo.classes.serializerFor(replacement.getClass());
    // The root's declared type is not known here: it may be any supertype of the value.
    boolean fits =
        out.isRoot() ? next.type.isInstance(value) : declared.raw().isInstance(replacement);
    if (fits || !next.resolves()) {
      out.kryo.write(out, replacement, next, declared, next.resolves());
      return;
    }
    if (!declared.raw().isInstance(value)) {
      throw Fault.misplaced(own.type, declared.raw());
    }
    out.writeByte(Tag.STAND_IN);
    // A proxy's own class is generated, and may have another name in another JVM.
    boolean proxy = KnownClasses.PROXY_STAND_IN.includes(next.type);
    out.writeClassName(proxy ? own.type.getSuperclass() : own.type);
    out.kryo.write(out, replacement, next, DeclaredType.ANY, true);
  }

  /** Follows {@code writeReplace} until the class stops changing, as Java serialization does. */
  private @Nullable Object replace(Object value) throws ReflectiveOperationException {
    Method replacer = out.kryo.classes.serializerFor(value.getClass()).replacer();
    Object next = replacer == null ? value : replacer.invoke(value);
    return next == null || next.getClass() == value.getClass() ? next : replace(next);
  }

  /** Refuses an object that Java serialization would replace by one that has lost something. */
  public static void checkFaithful(Object value) throws ReflectiveOperationException {
    Method replacer = SerialHooks.writeReplace(value.getClass());
    if (replacer != null) {
      checkFaithful(value, replacer.invoke(value));
    }
  }

  /**
   * Resolves the stand-in at once, and asks {@code equals}. The result holds the value's own parts,
   * so parts that have no {@code equals} of their own make no difference.
   */
  @SuppressWarnings("ReferenceEquality")
  private static void checkFaithful(Object value, @Nullable Object standIn) {
    if (standIn == value
        || standIn == null
        || KnownClasses.FAITHFUL_STAND_IN.includes(standIn.getClass())
        || !Classes.hasOwnEquals(value.getClass())) {
      return;
    }
    Method resolver = RESOLVERS.get(standIn.getClass()).orElse(null);
    try {
      Object back = resolver == null ? standIn : resolver.invoke(standIn);
      if (back == null || value.equals(back) || back.equals(value)) {
        return;
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      return; // Some stand-ins can only be resolved once they have been read.
    }
    throw Fault.refused(
        value.getClass(),
        "would come back unequal, because its writeReplace loses something; give it a Kryo"
            + " serializer");
  }

  static @Nullable Object read(ValueInput in, Class<?> holder) throws Throwable {
    Class<?> origin = in.readClassName(holder);
    int tag = in.readUnsigned();
    if (tag == Tag.REFERENCE) {
      return in.readReference();
    }
    StoredSerializer standIn = in.kryo.classes.readTagged(in, tag, Object.class);
    boolean plausible =
        KnownClasses.PROXY_STAND_IN.includes(standIn.type)
            ? !Classes.isJdk(origin)
            : SerialHooks.writeReplace(origin) != null;
    if (!plausible || !standIn.resolves()) {
      throw Fault.refused(standIn.type, "cannot stand in for " + origin.getName());
    }
    return in.readContents(standIn, DeclaredType.ANY);
  }
}
