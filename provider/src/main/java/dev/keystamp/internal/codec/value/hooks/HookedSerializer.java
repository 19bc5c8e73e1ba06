package dev.keystamp.internal.codec.value.hooks;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.reflect.SerialHooks;
import dev.keystamp.internal.codec.value.fields.ObjectSerializer;
import dev.keystamp.internal.codec.value.fields.StoredField;
import dev.keystamp.internal.codec.value.fields.TransientState;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.Externalizable;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * A class with {@code writeObject}, {@code readObject} or {@link Externalizable} methods. They run
 * against streams that lead back into the codec, so what they write is guarded like anything else.
 */
public final class HookedSerializer extends ObjectSerializer {
  /** What a hook can write. The positions are stored: add only at the end. */
  enum Item {
    END,
    FIELDS,
    NAMED_FIELDS,
    OBJECT,
    DATA
  }

  /** One class of the hierarchy. */
  record Level(
      Class<?> type,
      List<StoredField> fields,
      @Nullable Method writeHook,
      @Nullable Method readHook) {
    static Level of(Class<?> type) {
      return new Level(
          type,
          StoredField.declaredBy(type),
          SerialHooks.writeObject(type),
          SerialHooks.readObject(type));
    }
  }

  private final List<Level> levels = new ArrayList<>();
  private final ObjectInstantiator<?> allocator;
  private final @Nullable Constructor<?> externalConstructor;
  private final @Nullable TransientState transients;

  public HookedSerializer(Class<?> type) {
    super(type);
    allocator = allocator();
    transients = TransientState.of(type, allocator::newInstance, true);
    if (Externalizable.class.isAssignableFrom(type)) {
      externalConstructor = Classes.noArgumentConstructor(type);
      levels.add(new Level(type, List.of(), null, null));
    } else {
      externalConstructor = null;
      for (Class<?> level : Classes.hierarchy(type)) {
        levels.add(Level.of(level));
      }
    }
  }

  public static boolean isNeeded(Class<?> type) {
    if (passesOverHooks(type)) {
      return false;
    }
    for (Class<?> level : Classes.hierarchy(type)) {
      if (SerialHooks.writeObject(level) != null || SerialHooks.readObject(level) != null) {
        return true;
      }
    }
    return Externalizable.class.isAssignableFrom(type);
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws Exception {
    if (transients != null) {
      transients.check(out, value, number);
    }
    out.born(number);
    for (Level level : levels) {
      try (HookOutput stream = new HookOutput(out, level, value)) {
        if (value instanceof Externalizable external) {
          if (externalConstructor == null) {
            throw Fault.refused(type, "is Externalizable but has no no-argument constructor");
          }
          external.writeExternal(stream);
        } else if (level.writeHook() != null) {
          level.writeHook().invoke(value, stream);
        } else {
          stream.defaultWriteObject();
        }
        stream.end();
      }
    }
  }

  @Override
  public @Nullable Object read(ValueInput in, DeclaredType declared, int number) throws Exception {
    Object instance =
        externalConstructor == null ? allocator.newInstance() : externalConstructor.newInstance();
    in.born(number, instance);
    Map<Field, @Nullable Object> inherited = new HashMap<>();
    for (Level level : levels) {
      try (HookInput stream = HookInput.reading(in, level, instance)) {
        if (instance instanceof Externalizable external) {
          external.readExternal(stream);
        } else if (level.readHook() != null) {
          level.readHook().invoke(instance, stream);
        } else if (Serializable.class.isAssignableFrom(type)
            && !Serializable.class.isAssignableFrom(level.type())) {
          readAside(stream, level, instance, inherited);
        } else {
          stream.defaultReadObject();
        }
      }
    }
    for (Map.Entry<Field, @Nullable Object> field : inherited.entrySet()) {
      field.getKey().set(instance, field.getValue());
    }
    return resolve(in, instance);
  }

  /**
   * Java serialization leaves out a superclass that is not serializable, so hooks often fill it
   * again, and would count or add everything twice. They get the containers that its constructor
   * made, and the stored fields have the last word.
   */
  private static void readAside(
      HookInput stream, Level level, Object instance, Map<Field, @Nullable Object> stored)
      throws Exception {
    Map<Field, Object> constructed = new HashMap<>();
    for (StoredField each : level.fields()) {
      Object made = each.field().get(instance);
      if (made instanceof Collection || made instanceof Map) {
        constructed.put(each.field(), made);
      }
    }
    stream.defaultReadObject();
    for (StoredField each : level.fields()) {
      stored.put(each.field(), each.field().get(instance));
    }
    for (Map.Entry<Field, Object> field : constructed.entrySet()) {
      field.getKey().set(instance, field.getValue());
    }
  }
}
