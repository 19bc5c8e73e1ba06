package dev.keystamp.internal.codec;

import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes one value. Each encoding has its own writer, so nothing is shared or left behind. */
final class GraphWriter extends Output {
  private static final int UNTRACKED = -1;
  private static final int SCAN_LIMIT = 32;

  /** How far reading will have got with a numbered object. */
  private static final byte UNBORN = 0;

  private static final byte OPEN = 1;
  private static final byte DONE = 2;

  final Catalog catalog;
  private Object[] objects = new Object[8];
  private byte[] states = new byte[8];
  private int objectCount;
  private @Nullable IdentityHashMap<Object, Integer> numbers;
  private @Nullable IdentityHashMap<Object, @Nullable Object> replacements;
  private Plan[] classes = new Plan[4];
  private int classCount;
  private int depth;
  private boolean cyclic;
  private boolean hashedOnce;
  private boolean doubtful;

  GraphWriter(Catalog catalog) {
    super(256, Limits.VALUE_BYTES);
    this.catalog = catalog;
  }

  /** Whether only reading the bytes can tell that they will come back right. */
  boolean needsTrial() {
    return doubtful || (cyclic && hashedOnce);
  }

  void requestTrial() {
    doubtful = true;
  }

  /** Notes a set or map that cannot be filled again once a cycle is complete. */
  void hashedOnce() {
    hashedOnce = true;
  }

  void born(int number) {
    if (number != UNTRACKED) {
      states[number] = OPEN;
    }
  }

  void writeCount(int count) {
    if (count >>> 7 == 0) {
      writeByte(count);
    } else {
      writeVarInt(count, true);
    }
  }

  void writeSigned(long value) {
    writeVarLong(value, false);
  }

  void writeBlock(byte[] bytes) {
    writeCount(bytes.length);
    writeBytes(bytes);
  }

  void writeClassName(Class<?> type) {
    catalog.guard.admit(type);
    if (type.isHidden() || (type.isArray() && type.getComponentType().isHidden())) {
      throw Fault.refused(type, "has no name that another JVM could load");
    }
    writeText(type.getName());
  }

  @SuppressWarnings("deprecation") // Copying each low byte is exact for Latin-1, and fastest.
  void writeText(@Nullable String text) {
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

  void writeField(@Nullable Object value, Slot slot) {
    try {
      writeValue(value, slot.declared());
    } catch (Fault fault) {
      throw fault.in(slot.field());
    }
  }

  void writeValue(@Nullable Object value, Declared declared) {
    if (value == null) {
      writeByte(Tag.NULL);
    } else if (value instanceof String text && declared.raw().isInstance(text)) {
      writeByte(Tag.STRING);
      writeText(text);
    } else {
      try {
        Plan plan = catalog.planFor(value.getClass());
        Method replacer = plan.replacer();
        if (replacer == null) {
          writeObject(value, plan, declared, false);
        } else {
          writeReplaced(value, plan, replacer, declared);
        }
      } catch (Throwable e) {
        throw Fault.of(e);
      }
    }
  }

  private void writeObject(Object value, Plan plan, Declared declared, boolean standIn)
      throws Throwable {
    Class<?> holder = declared.raw();
    if (holder != plan.type && !holder.isAssignableFrom(plan.type)) {
      if (!(Plans.holdsLambda(holder, plan.type) && holder.isInstance(value))) {
        throw ClassGuard.misplaced(plan.type, holder);
      }
    }
    if (plan.tracked && writeReference(value)) {
      return;
    }
    writeTag(plan, holder);
    if (!plan.tracked) {
      plan.write(this, value, declared, UNTRACKED);
      return;
    }
    if (++depth > Limits.VALUE_DEPTH) {
      throw Fault.corrupt("it is nested more than " + Limits.VALUE_DEPTH + " objects deep");
    }
    int number = track(value);
    plan.write(this, value, declared, standIn ? UNTRACKED : number);
    states[number] = DONE;
    depth--;
  }

  private void writeReplaced(Object value, Plan plan, Method replacer, Declared declared)
      throws Throwable {
    if (replacements == null) {
      replacements = new IdentityHashMap<>();
    }
    if (!replacements.containsKey(value)) {
      replacements.put(value, replace(value, replacer));
    }
    Object replacement = replacements.get(value);
    if (replacement == null) {
      writeByte(Tag.NULL);
      return;
    }
    if (replacement.getClass() == value.getClass()) {
      writeObject(replacement, plan, declared, false);
      return;
    }
    hashedOnce |= value instanceof Set || value instanceof Map;
    Plan next = catalog.planFor(replacement.getClass());
    // The root's declared type is not known here: it may be any supertype of the value.
    boolean fits = depth > 0 ? declared.raw().isInstance(replacement) : next.type.isInstance(value);
    if (fits || !next.resolves()) {
      writeObject(replacement, next, declared, next.resolves());
      return;
    }
    if (!declared.raw().isInstance(value)) {
      throw ClassGuard.misplaced(plan.type, declared.raw());
    }
    writeByte(Tag.STAND_IN);
    writeClassName(GraphReader.isLazyProxy(next) ? plan.type.getSuperclass() : plan.type);
    writeObject(replacement, next, Declared.ANY, true);
  }

  /** Follows {@code writeReplace} until the class stops changing, as Java serialization does. */
  private @Nullable Object replace(Object value, Method replacer)
      throws ReflectiveOperationException {
    Object replacement = replacer.invoke(value);
    if (replacement == null || replacement.getClass() == value.getClass()) {
      return replacement;
    }
    Method next = catalog.planFor(replacement.getClass()).replacer();
    return next == null ? replacement : replace(replacement, next);
  }

  private void writeTag(Plan plan, Class<?> holder) {
    if (plan.tag != Tag.NAMED) {
      writeByte(plan.tag);
      return;
    }
    for (int i = 0; i < classCount; i++) {
      if (classes[i].type == plan.type) {
        writeCount(Tag.FIRST_SEEN + i);
        return;
      }
    }
    if (classCount == classes.length) {
      classes = Arrays.copyOf(classes, classCount * 2);
    }
    classes[classCount++] = plan;
    writeByte(holder == plan.type ? Tag.DECLARED : Tag.NAMED);
    writeInt(plan.fingerprint);
    if (holder != plan.type) {
      writeBlock(plan.name);
    }
  }

  private boolean writeReference(Object value) {
    int number = numberOf(value);
    if (number == UNTRACKED) {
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
      return numbers.getOrDefault(value, UNTRACKED);
    }
    for (int i = 0; i < objectCount; i++) {
      if (objects[i] == value) {
        return i;
      }
    }
    return UNTRACKED;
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
    states = Arrays.copyOf(states, objectCount * 4);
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
