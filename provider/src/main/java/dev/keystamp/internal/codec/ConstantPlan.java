package dev.keystamp.internal.codec;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A Hibernate type descriptor, as found in the cached result of a native query. Hibernate compares
 * these by identity but gives them no {@code readResolve}, so one that is a constant of its class
 * is stored by the constant's name.
 */
final class ConstantPlan extends Plan {
  private final Plan byFields;
  private final Map<String, Object> constants = new TreeMap<>();

  ConstantPlan(Plan byFields) {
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

  static boolean isNeeded(Class<?> type) {
    return type.getName().startsWith("org.hibernate.type.descriptor.");
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  void write(GraphWriter out, Object value, Declared declared, int number) throws Throwable {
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
  @Nullable Object read(GraphReader in, Declared declared, int number) throws Throwable {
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
