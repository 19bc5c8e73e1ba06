package dev.keystamp.internal.codec;

import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/** An ordinary class, stored field by field. */
final class FieldsPlan extends ObjectPlan {
  private final ObjectInstantiator<?> allocator;

  /** Used only where it is the one way to give transient fields their initial values. */
  private final @Nullable Constructor<?> initialiser;

  /** Fields that would come back empty and could never be set again. */
  private final Field[] unrestorable;

  /** A field that may cache the hash code, which an enum makes different in each JVM. */
  private final @Nullable Field hash;

  private final SlotCompiler.Lazy filler;
  private final SlotCompiler.Lazy copier;
  private final boolean plain;

  FieldsPlan(Class<?> type) {
    super(type);
    allocator = Classes.allocator(type);
    boolean hasTransient = false;
    List<Field> fixed = new ArrayList<>();
    for (Field field : Classes.allFields(type)) {
      hasTransient |= Classes.isTransient(field);
      if (Classes.isTransient(field) && Modifier.isFinal(field.getModifiers())) {
        fixed.add(Classes.open(field));
      }
    }
    initialiser = hasTransient ? Classes.noArgumentConstructor(type) : null;
    boolean provided =
        initialiser != null || resolves() || Serializable.class.isAssignableFrom(type);
    unrestorable = provided ? new Field[0] : fixed.toArray(new Field[0]);
    Field suspect = null;
    for (Slot slot : slots) {
      suspect = CachedHash.mayBe(slot.field()) ? slot.field() : suspect;
    }
    hash = suspect;
    filler = new SlotCompiler.Lazy(slots.size(), () -> SlotCompiler.filler(slots));
    copier = new SlotCompiler.Lazy(slots.size(), () -> SlotCompiler.copier(slots));
    plain = !hasTransient && hash == null && !resolves() && replacer() == null;
  }

  /** Whether an object is its stored fields and nothing else. */
  boolean isPlain() {
    return plain;
  }

  /** Copies a plain object. */
  Object copy(Object original, Copier parts) throws Throwable {
    Object copy = allocator.newInstance();
    MethodHandle compiled = copier.use();
    if (compiled != null) {
      compiled.invokeExact(copy, parts, original);
      return copy;
    }
    for (Slot slot : slots) {
      Object part = slot.field().get(original);
      slot.field().set(copy, slot.kind() == Slot.Kind.OBJECT ? parts.copy(part) : part);
    }
    return copy;
  }

  @Override
  void write(GraphWriter out, Object value, Declared declared, int number) throws Throwable {
    for (Field field : unrestorable) {
      if (!Objects.equals(field.get(value), Classes.zero(field.getType()))) {
        throw Fault.refused(type, "needs a no-argument constructor to set a final transient field")
            .in(field);
      }
    }
    out.born(number);
    writeSlots(out, value);
    if (hash != null) {
      out.writeBoolean(CachedHash.isDerived(hash, value));
    }
  }

  @Override
  @Nullable Object read(GraphReader in, Declared declared, int number) throws Throwable {
    Object instance = initialiser == null ? allocator.newInstance() : initialiser.newInstance();
    in.born(number, instance);
    MethodHandle compiled = filler.use();
    if (compiled != null) {
      compiled.invokeExact(instance, in);
    } else {
      for (Slot slot : slots) {
        slot.field().set(instance, slot.read(in));
      }
    }
    Field derived = hash != null && in.readBoolean() ? hash : null;
    if (derived != null && in.isCyclic()) {
      in.whenComplete(() -> rehash(derived, instance));
    } else if (derived != null) {
      rehash(derived, instance);
    }
    return resolve(in, instance);
  }

  private static void rehash(Field hash, Object instance) {
    try {
      hash.setInt(instance, CachedHash.compute(hash, instance));
    } catch (ReflectiveOperationException e) {
      throw Fault.of(e);
    }
  }
}
