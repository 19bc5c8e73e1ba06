package dev.keystamp.internal.codec.value.graph;

import com.esotericsoftware.kryo.io.Output;
import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.fault.Limits;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The stream of one value. It numbers the objects, so that each is written once. */
public final class ValueOutput extends Output {
  private static final int SCAN_LIMIT = 32;

  /** How far reading will have got with a numbered object. */
  private static final byte UNBORN = 0;

  private static final byte OPEN = 1;
  private static final byte DONE = 2;

  private static final Object[] NO_OBJECTS = {};
  private static final byte[] NO_STATES = {};

  private record Inspection(int number, Consumer<Object> check) {}

  public final ValueKryo kryo;
  final ClassTable classes = new ClassTable();

  private Object[] objects = NO_OBJECTS;
  private byte[] states = NO_STATES;
  private int objectCount;
  private @Nullable IdentityHashMap<Object, Integer> numbers;
  private @Nullable StandIns standIns;
  private final int deepestAllowed;
  private @Nullable List<Inspection> inspections;
  private int depth;
  private int deepest;
  private boolean cyclic;
  private boolean hashedOnce;
  private boolean doubtful;

  ValueOutput(ValueKryo kryo, byte[] buffer, int deepestAllowed) {
    super(buffer, Limits.VALUE_BYTES);
    this.deepestAllowed = deepestAllowed;
    this.kryo = kryo;
  }

  static ValueOutput of(Output output) {
    if (output instanceof ValueOutput out) {
      return out;
    }
    throw Fault.refused("a Kryo serializer must write nested objects to the Output it was given");
  }

  /** Whether only reading the bytes can tell that they will come back right. */
  boolean needsTrial() {
    return doubtful || (cyclic && hashedOnce);
  }

  public void requestTrial() {
    doubtful = true;
  }

  /** Has the trial's copy of the object with this number checked. */
  public void requestTrial(int number, Consumer<Object> check) {
    if (number != Tag.UNNUMBERED) {
      doubtful = true;
      if (inspections == null) {
        inspections = new ArrayList<>();
      }
      inspections.add(new Inspection(number, check));
    }
  }

  void inspect(ValueInput trial) {
    if (inspections != null) {
      for (Inspection inspection : inspections) {
        Object copy = trial.numbered(inspection.number());
        if (copy != null) {
          inspection.check().accept(copy);
        }
      }
    }
  }

  int deepest() {
    return deepest;
  }

  /** Notes a set or map that cannot be filled again once a cycle is complete. */
  public void hashedOnce() {
    hashedOnce = true;
  }

  public void born(int number) {
    if (number != Tag.UNNUMBERED) {
      states[number] = OPEN;
    }
  }

  public void writeCount(int count) {
    if (count >>> 7 == 0) {
      writeByte(count);
    } else {
      writeVarInt(count, true);
    }
  }

  public void writeSigned(long value) {
    writeVarLong(value, false);
  }

  public void writeBlock(byte[] bytes) {
    writeCount(bytes.length);
    writeBytes(bytes);
  }

  public void writeClassName(Class<?> type) {
    kryo.guard.admit(type);
    if (type.isHidden() || (type.isArray() && type.getComponentType().isHidden())) {
      throw Fault.refused(type, "has no name that another JVM could load");
    }
    writeText(type.getName());
  }

  @SuppressWarnings("deprecation") // Copying each low byte is exact for Latin-1, and fastest.
  public void writeText(@Nullable String text) {
    if (text == null) {
      writeByte(Tag.NULL);
      return;
    }
    int length = text.length();
    if (length >= Tag.SHARED_TEXT_LENGTH) {
      if (writeReference(text)) {
        return;
      }
      int number = track(text);
      states[number] = DONE;
    }
    if (isLatin(text)) {
      writeCount(length + Tag.TEXT_LATIN);
      require(length);
      text.getBytes(0, length, buffer, position);
      position += length;
    } else {
      writeByte(Tag.TEXT_WIDE);
      writeString(text);
    }
  }

  /** In this form the JIT drops the whole loop for a string that is held as Latin-1. */
  private static boolean isLatin(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0xFF) {
        return false;
      }
    }
    return true;
  }

  /** Writes an object with its tag. */
  public void writeValue(@Nullable Object value, DeclaredType declared) {
    kryo.write(this, value, declared);
  }

  /** Writes a field's content, and names the field if that fails. */
  public void writeField(@Nullable Object value, Field field, DeclaredType declared) {
    try {
      kryo.write(this, value, declared);
    } catch (Fault fault) {
      throw fault.in(field);
    }
  }

  StandIns standIns() {
    if (standIns == null) {
      standIns = new StandIns(this);
    }
    return standIns;
  }

  boolean isRoot() {
    return depth == 0;
  }

  /** Gives the next number to an object whose contents follow. */
  int enter(Object value) {
    if (++depth > deepest) {
      deepest = depth;
      if (depth > deepestAllowed) {
        throw Fault.tooDeep(deepestAllowed);
      }
    }
    return track(value);
  }

  void leave(int number) {
    states[number] = DONE;
    depth--;
  }

  /** Writes the object's number, if it has one already. */
  boolean writeReference(Object value) {
    int number = numberOf(value);
    if (number == Tag.UNNUMBERED) {
      return false;
    }
    if (states[number] == UNBORN) {
      throw Fault.refused(
          value.getClass(), "is part of a cycle, but can only be built after its contents");
    }
    cyclic |= states[number] == OPEN;
    writeByte(Tag.REFERENCE);
    writeCount(number);
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // Identity is what is being tracked.
  private int numberOf(Object value) {
    if (numbers != null) {
      return numbers.getOrDefault(value, Tag.UNNUMBERED);
    }
    for (int i = 0; i < objectCount; i++) {
      if (objects[i] == value) {
        return i;
      }
    }
    return Tag.UNNUMBERED;
  }

  private int track(Object value) {
    if (objectCount == states.length) {
      grow();
    }
    if (numbers == null) {
      objects[objectCount] = value;
    } else {
      numbers.put(value, objectCount);
    }
    return objectCount++;
  }

  private void grow() {
    states = Arrays.copyOf(states, Math.max(8, objectCount * 4));
    if (objectCount < SCAN_LIMIT) {
      objects = Arrays.copyOf(objects, states.length);
    } else if (numbers == null) {
      numbers = new IdentityHashMap<>(states.length);
      for (int i = 0; i < objectCount; i++) {
        numbers.put(objects[i], i);
      }
    }
  }
}
