package dev.keystamp.internal.codec.value.fields;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.Tag;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A class of {@link KnownClasses#NAMED_CONSTANTS}. Its library compares by identity but gives it no
 * {@code readResolve}, so an object that is a constant of the class is stored by that name.
 */
public final class NamedConstantSerializer extends StoredSerializer {
  private final StoredSerializer byFields;
  private final Map<String, Object> constants = new TreeMap<>();

  public NamedConstantSerializer(StoredSerializer byFields) {
    super(byFields.type, Tag.NAMED, true, byFields.fingerprint);
    this.byFields = byFields;
    try {
      for (Field field : type.getFields()) {
        int modifiers = field.getModifiers();
        if (Modifier.isStatic(modifiers) && Modifier.isFinal(modifiers)) {
          Object constant = Classes.open(field).get(null);
          if (type.isInstance(constant)) {
            constants.put(field.getName(), constant);
          }
        }
      }
    } catch (IllegalAccessException e) {
      throw Fault.of(e);
    }
  }

  @Override
  protected boolean keepsOwnConstants() {
    return true;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws Throwable {
    for (Map.Entry<String, Object> constant : constants.entrySet()) {
      if (constant.getValue() == value) {
        out.writeText(constant.getKey());
        return;
      }
    }
    out.writeText(null);
    byFields.write(out, value, declared, number);
  }

  @Override
  public @Nullable Object read(ValueInput in, DeclaredType declared, int number) throws Throwable {
    String constant = in.readText();
    if (constant == null) {
      return byFields.read(in, declared, number);
    }
    if (!constants.containsKey(constant)) {
      throw Fault.changed(type);
    }
    return constants.get(constant);
  }
}
