package dev.keystamp.internal.codec.value.jdk;

import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.reflect.Fingerprints;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** An array: its length, then its elements. */
public final class ArraySerializer extends StoredSerializer {
  private final Class<?> component;
  private final DeclaredType element;

  public ArraySerializer(Class<?> type, int tag) {
    super(type, tag, true, Fingerprints.checksum(type.getName()));
    component = type.getComponentType();
    element = DeclaredType.of(component);
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number) {
    int length = Array.getLength(value);
    out.writeCount(length);
    out.born(number);
    if (value instanceof Object[] objects) {
      for (Object object : objects) {
        out.writeValue(object, element);
      }
      return;
    }
    switch (component.getName()) {
      case "byte" -> out.writeBytes((byte[]) value);
      case "boolean" -> out.writeBooleans((boolean[]) value, 0, length);
      case "short" -> out.writeShorts((short[]) value, 0, length);
      case "char" -> out.writeChars((char[]) value, 0, length);
      case "int" -> out.writeInts((int[]) value, 0, length, false);
      case "long" -> out.writeLongs((long[]) value, 0, length, false);
      case "float" -> out.writeFloats((float[]) value, 0, length);
      default -> out.writeDoubles((double[]) value, 0, length);
    }
  }

  @Override
  public Object read(ValueInput in, DeclaredType declared, int number) {
    int length = in.readCount();
    if (!component.isPrimitive()) {
      @Nullable Object[] objects = (Object[]) Array.newInstance(component, length);
      in.born(number, objects);
      for (int i = 0; i < length; i++) {
        objects[i] = in.readValue(element);
      }
      return objects;
    }
    return switch (component.getName()) {
      case "byte" -> in.readBytes(length);
      case "boolean" -> in.readBooleans(length);
      case "short" -> in.readShorts(length);
      case "char" -> in.readChars(length);
      case "int" -> in.readInts(length, false);
      case "long" -> in.readLongs(length, false);
      case "float" -> in.readFloats(length);
      default -> in.readDoubles(length);
    };
  }
}
