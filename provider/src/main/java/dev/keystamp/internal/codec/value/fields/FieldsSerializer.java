package dev.keystamp.internal.codec.value.fields;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.key.CachedHash;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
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
public final class FieldsSerializer extends ObjectSerializer {
  private final ObjectInstantiator<?> allocator;

  /** Used only where it is the one way to give transient fields their initial values. */
  private final @Nullable Constructor<?> initialiser;

  /** Fields that would come back empty and could never be set again. */
  private final Field[] unrestorable;

  /** A field that may cache the hash code, which an enum makes different in each JVM. */
  private final @Nullable Field hash;

  private final @Nullable TransientState transients;
  private final FieldCompiler.Lazy filler;
  private final FieldCompiler.Lazy copier;
  private final boolean plain;

  public FieldsSerializer(Class<?> type) {
    super(type);
    allocator = allocator();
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
    transients = TransientState.of(type, this::blank, resolves());
    Field suspect = null;
    for (StoredField stored : fields) {
      suspect = CachedHash.mayBe(stored.field()) ? stored.field() : suspect;
    }
    hash = suspect;
    filler = new FieldCompiler.Lazy(fields.size(), () -> FieldCompiler.filler(fields));
    copier = new FieldCompiler.Lazy(fields.size(), () -> FieldCompiler.copier(fields));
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
    for (StoredField stored : fields) {
      Object part = stored.field().get(original);
      stored
          .field()
          .set(copy, stored.kind() == StoredField.FieldKind.OBJECT ? parts.copy(part) : part);
    }
    return copy;
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws Throwable {
    for (Field field : unrestorable) {
      if (!Objects.equals(field.get(value), Classes.zero(field.getType()))) {
        throw Fault.refused(type, "needs a no-argument constructor to set a final transient field")
            .in(field);
      }
    }
    if (transients != null) {
      transients.check(out, value, number);
    }
    out.born(number);
    writeFields(out, value);
    if (hash != null) {
      out.writeBoolean(CachedHash.isDerived(hash, value));
    }
  }

  @Override
  public @Nullable Object read(ValueInput in, DeclaredType declared, int number) throws Throwable {
    Object instance = blank();
    in.born(number, instance);
    MethodHandle compiled = filler.use();
    if (compiled != null) {
      compiled.invokeExact(instance, in);
    } else {
      for (StoredField stored : fields) {
        stored.field().set(instance, stored.read(in));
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

  private Object blank() throws ReflectiveOperationException {
    return initialiser == null ? allocator.newInstance() : initialiser.newInstance();
  }

  private static void rehash(Field hash, Object instance) {
    try {
      hash.setInt(instance, CachedHash.compute(hash, instance));
    } catch (ReflectiveOperationException e) {
      throw Fault.of(e);
    }
  }
}
