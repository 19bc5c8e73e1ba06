package dev.keystamp.internal.codec;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Joins the steps for all of a class's fields into one method handle, which the JIT compiles like
 * hand-written code. Joining takes milliseconds, so a class is served by reflection until it has
 * been used often.
 */
final class SlotCompiler {
  /** Uses of a class after which its handles are built. */
  static final int THRESHOLD = 1000;

  private static final int MOST_SLOTS = 100;

  /** Counts uses and holds the handle. A race only delays or repeats the building. */
  static final class Lazy {
    private final int slots;
    private final Callable<MethodHandle> build;
    private int uses;
    private volatile @Nullable MethodHandle handle;

    Lazy(int slots, Callable<MethodHandle> build) {
      this.slots = slots;
      this.build = build;
    }

    /** The handle, or null while reflection should be used. */
    @Nullable MethodHandle use() throws Exception {
      MethodHandle ready = handle;
      if (ready == null && slots > 0 && slots <= MOST_SLOTS && ++uses >= THRESHOLD) {
        uses = 0;
        handle = build.call();
      }
      return ready;
    }
  }

  private SlotCompiler() {}

  /** Returns {@code (GraphWriter, Object owner) -> void}. */
  static MethodHandle writer(List<Slot> slots) throws ReflectiveOperationException {
    List<MethodHandle> steps = new ArrayList<>();
    for (Slot slot : slots) {
      MethodHandle put = put(slot);
      MethodHandle get =
          MethodHandles.explicitCastArguments(
              MethodHandles.lookup().unreflectGetter(slot.field()),
              methodType(put.type().parameterType(1), Object.class));
      steps.add(MethodHandles.filterArguments(put, 1, get));
    }
    return inOrder(steps);
  }

  /** Returns {@code (Object owner, GraphReader) -> void}. */
  static MethodHandle filler(List<Slot> slots) throws ReflectiveOperationException {
    List<MethodHandle> steps = new ArrayList<>();
    for (Slot slot : slots) {
      MethodHandle set = MethodHandles.lookup().unreflectSetter(slot.field());
      set = set.asType(set.type().changeParameterType(0, Object.class));
      steps.add(MethodHandles.filterArguments(set, 1, take(slot)));
    }
    return inOrder(steps);
  }

  /** Returns {@code (Object copy, Copier, Object original) -> void}. */
  static MethodHandle copier(List<Slot> slots) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle copy =
        lookup.findVirtual(Copier.class, "copy", methodType(Object.class, Object.class));
    List<MethodHandle> steps = new ArrayList<>();
    for (Slot slot : slots) {
      Class<?> type = slot.kind() == Slot.Kind.OBJECT ? Object.class : slot.field().getType();
      MethodHandle get =
          lookup.unreflectGetter(slot.field()).asType(methodType(type, Object.class));
      MethodHandle set =
          lookup.unreflectSetter(slot.field()).asType(methodType(void.class, Object.class, type));
      MethodHandle part =
          slot.kind() == Slot.Kind.OBJECT
              ? MethodHandles.filterArguments(copy, 1, get)
              : MethodHandles.dropArguments(get, 0, Copier.class);
      steps.add(MethodHandles.collectArguments(set, 1, part));
    }
    return inOrder(steps);
  }

  /** Returns {@code (GraphReader) -> Object}. */
  static MethodHandle builder(Constructor<?> constructor, List<Slot> slots)
      throws ReflectiveOperationException {
    MethodHandle build = MethodHandles.lookup().unreflectConstructor(constructor);
    build = MethodHandles.dropArguments(build, slots.size(), GraphReader.class);
    // The outermost fold runs first, so the last component is folded in first.
    for (int i = slots.size() - 1; i >= 0; i--) {
      build = MethodHandles.foldArguments(build, i, take(slots.get(i)));
    }
    return build.asType(methodType(Object.class, GraphReader.class));
  }

  private static MethodHandle inOrder(List<MethodHandle> steps) {
    int half = steps.size() / 2;
    return half == 0
        ? steps.get(0)
        : MethodHandles.foldArguments(
            inOrder(steps.subList(half, steps.size())), inOrder(steps.subList(0, half)));
  }

  private static MethodHandle put(Slot slot) throws ReflectiveOperationException {
    return switch (slot.kind()) {
      case BOOLEAN -> write("writeBoolean", boolean.class);
      case INTEGRAL -> write("writeSigned", long.class);
      case FLOAT -> write("writeFloat", float.class);
      case DOUBLE -> write("writeDouble", double.class);
      case TEXT -> write("writeText", String.class);
      case OBJECT ->
          MethodHandles.insertArguments(write("writeField", Object.class, Slot.class), 2, slot);
    };
  }

  private static MethodHandle take(Slot slot) throws ReflectiveOperationException {
    MethodHandle take =
        switch (slot.kind()) {
          case BOOLEAN -> read("readBoolean", boolean.class);
          case INTEGRAL -> read("readSigned", long.class);
          case FLOAT -> read("readFloat", float.class);
          case DOUBLE -> read("readDouble", double.class);
          case TEXT -> read("readText", String.class);
          case OBJECT ->
              MethodHandles.insertArguments(
                  read("readValue", Object.class, Declared.class), 1, slot.declared());
        };
    return MethodHandles.explicitCastArguments(
        take, methodType(slot.field().getType(), GraphReader.class));
  }

  private static MethodHandle write(String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    return MethodHandles.lookup()
        .findVirtual(GraphWriter.class, name, methodType(void.class, parameters));
  }

  private static MethodHandle read(String name, Class<?> result, Class<?>... parameters)
      throws ReflectiveOperationException {
    return MethodHandles.lookup()
        .findVirtual(GraphReader.class, name, methodType(result, parameters));
  }
}
