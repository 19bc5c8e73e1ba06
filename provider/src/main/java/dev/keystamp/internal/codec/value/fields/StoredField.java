package dev.keystamp.internal.codec.value.fields;

import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One stored field. It is a record so that the JIT treats its parts as constants. */
public record StoredField(Field field, FieldKind kind, DeclaredType declared) {
  /** How a field's content is written. Only {@link #OBJECT} has a tag in front. */
  enum FieldKind {
    BOOLEAN,
    INTEGRAL,
    FLOAT,
    DOUBLE,
    TEXT,
    OBJECT
  }

  public static List<StoredField> declaredBy(Class<?> level) {
    List<StoredField> fields = new ArrayList<>();
    for (Field field : Classes.storedFields(level)) {
      fields.add(
          new StoredField(Classes.open(field), kindOf(field.getType()), DeclaredType.of(field)));
    }
    return fields;
  }

  private static FieldKind kindOf(Class<?> type) {
    return switch (type.getName()) {
      case "boolean" -> FieldKind.BOOLEAN;
      case "byte", "short", "char", "int", "long" -> FieldKind.INTEGRAL;
      case "float" -> FieldKind.FLOAT;
      case "double" -> FieldKind.DOUBLE;
      case "java.lang.String" -> FieldKind.TEXT;
      default -> FieldKind.OBJECT;
    };
  }

  public void write(ValueOutput out, Object owner) throws IllegalAccessException {
    switch (kind) {
      case BOOLEAN -> out.writeBoolean(field.getBoolean(owner));
      case INTEGRAL -> out.writeSigned(field.getLong(owner));
      case FLOAT -> out.writeFloat(field.getFloat(owner));
      case DOUBLE -> out.writeDouble(field.getDouble(owner));
      case TEXT -> out.writeText((String) field.get(owner));
      default -> out.writeField(field.get(owner), field, declared);
    }
  }

  public @Nullable Object read(ValueInput in) {
    return switch (kind) {
      case BOOLEAN -> in.readBoolean();
      case INTEGRAL -> narrow(in.readSigned());
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case TEXT -> in.readText();
      case OBJECT -> in.readValue(declared);
    };
  }

  private Object narrow(long value) {
    return switch (field.getType().getName()) {
      case "byte" -> Byte.valueOf((byte) value);
      case "short" -> Short.valueOf((short) value);
      case "char" -> Character.valueOf((char) value);
      case "int" -> Integer.valueOf((int) value);
      default -> Long.valueOf(value);
    };
  }
}
