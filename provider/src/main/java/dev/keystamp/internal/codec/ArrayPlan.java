package dev.keystamp.internal.codec;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** An array: its length, then its elements. */
final class ArrayPlan extends Plan {
  /** The array types that have a tag of their own. */
  enum Common implements Plans.BuiltIn {
    BYTES(100, "[B"),
    BOOLEANS(101, "[Z"),
    SHORTS(102, "[S"),
    CHARS(103, "[C"),
    INTS(104, "[I"),
    LONGS(105, "[J"),
    FLOATS(106, "[F"),
    DOUBLES(107, "[D"),
    OBJECTS(108, "[Ljava.lang.Object;"),
    STRINGS(109, "[Ljava.lang.String;"),
    SERIALIZABLES(110, "[Ljava.io.Serializable;");

    private final int tag;
    private final String className;

    Common(int tag, String className) {
      this.tag = tag;
      this.className = className;
    }

    @Override
    public int tag() {
      return tag;
    }

    @Override
    public String className() {
      return className;
    }

    @Override
    public Plan plan(Class<?> type) {
      return new ArrayPlan(type, tag);
    }
  }

  private final Class<?> component;
  private final Declared element;

  ArrayPlan(Class<?> type, int tag) {
    super(type, tag, true, Classes.checksum(type.getName()));
    component = type.getComponentType();
    element = Declared.of(component);
  }

  @Override
  void write(GraphWriter out, Object value, Declared declared, int number) {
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
  Object read(GraphReader in, Declared declared, int number) {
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
