package dev.keystamp.internal.codec.value.fields;

import static java.lang.invoke.MethodType.methodType;

import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Joins the steps for all of a class's fields into one method handle, which the JIT compiles like
 * hand-written code. Joining takes milliseconds, so a class is served by reflection until it has
 * been used often.
 */
public final class FieldCompiler {
  /** Uses of a class after which its handles are built. */
  public static final int THRESHOLD = 1000;

  private static final int MOST_FIELDS = 100;

  /** Counts uses and holds the handle. A race only delays or repeats the building. */
  static final class Lazy {
    private final int fields;
    private final Callable<MethodHandle> build;
    private int uses;
    private volatile @Nullable MethodHandle handle;

    Lazy(int fields, Callable<MethodHandle> build) {
      this.fields = fields;
      this.build = build;
    }

    /** The handle, or null while reflection should be used. */
    @Nullable MethodHandle use() throws Exception {
      MethodHandle ready = handle;
      if (ready == null && fields > 0 && fields <= MOST_FIELDS && ++uses >= THRESHOLD) {
        uses = 0;
        handle = build.call();
      }
      return ready;
    }
  }

  private FieldCompiler() {}

  /** Returns {@code (ValueOutput, Object owner) -> void}. */
  static MethodHandle writer(List<StoredField> fields) throws ReflectiveOperationException {
    List<MethodHandle> steps = new ArrayList<>();
    for (StoredField stored : fields) {
      MethodHandle put = put(stored);
      MethodHandle get =
          MethodHandles.explicitCastArguments(
              MethodHandles.lookup().unreflectGetter(stored.field()),
              methodType(put.type().parameterType(1), Object.class));
      steps.add(MethodHandles.filterArguments(put, 1, get));
    }
    return inOrder(steps);
  }

  /** Returns {@code (Object owner, ValueInput) -> void}. */
  static MethodHandle filler(List<StoredField> fields) throws ReflectiveOperationException {
    List<MethodHandle> steps = new ArrayList<>();
    for (StoredField stored : fields) {
      MethodHandle set = MethodHandles.lookup().unreflectSetter(stored.field());
      set = set.asType(set.type().changeParameterType(0, Object.class));
      steps.add(MethodHandles.filterArguments(set, 1, take(stored)));
    }
    return inOrder(steps);
  }

  /** Returns {@code (Object copy, Copier, Object original) -> void}. */
  static MethodHandle copier(List<StoredField> fields) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle copy =
        lookup.findVirtual(Copier.class, "copy", methodType(Object.class, Object.class));
    List<MethodHandle> steps = new ArrayList<>();
    for (StoredField stored : fields) {
      Class<?> type =
          stored.kind() == StoredField.FieldKind.OBJECT ? Object.class : stored.field().getType();
      MethodHandle get =
          lookup.unreflectGetter(stored.field()).asType(methodType(type, Object.class));
      MethodHandle set =
          lookup.unreflectSetter(stored.field()).asType(methodType(void.class, Object.class, type));
      MethodHandle part =
          stored.kind() == StoredField.FieldKind.OBJECT
              ? MethodHandles.filterArguments(copy, 1, get)
              : MethodHandles.dropArguments(get, 0, Copier.class);
      steps.add(MethodHandles.collectArguments(set, 1, part));
    }
    return inOrder(steps);
  }

  /** Returns {@code (ValueInput) -> Object}. */
  static MethodHandle builder(Constructor<?> constructor, List<StoredField> fields)
      throws ReflectiveOperationException {
    MethodHandle build = MethodHandles.lookup().unreflectConstructor(constructor);
    build = MethodHandles.dropArguments(build, fields.size(), ValueInput.class);
    // The outermost fold runs first, so the last component is folded in first.
    for (int i = fields.size() - 1; i >= 0; i--) {
      build = MethodHandles.foldArguments(build, i, take(fields.get(i)));
    }
    return build.asType(methodType(Object.class, ValueInput.class));
  }

  private static MethodHandle inOrder(List<MethodHandle> steps) {
    int half = steps.size() / 2;
    return half == 0
        ? steps.get(0)
        : MethodHandles.foldArguments(
            inOrder(steps.subList(half, steps.size())), inOrder(steps.subList(0, half)));
  }

  private static MethodHandle put(StoredField stored) throws ReflectiveOperationException {
    return switch (stored.kind()) {
      case BOOLEAN -> write("writeBoolean", boolean.class);
      case INTEGRAL -> write("writeSigned", long.class);
      case FLOAT -> write("writeFloat", float.class);
      case DOUBLE -> write("writeDouble", double.class);
      case TEXT -> write("writeText", String.class);
      case OBJECT ->
          MethodHandles.insertArguments(
              write("writeField", Object.class, Field.class, DeclaredType.class),
              2,
              stored.field(),
              stored.declared());
    };
  }

  private static MethodHandle take(StoredField stored) throws ReflectiveOperationException {
    MethodHandle take =
        switch (stored.kind()) {
          case BOOLEAN -> read("readBoolean", boolean.class);
          case INTEGRAL -> read("readSigned", long.class);
          case FLOAT -> read("readFloat", float.class);
          case DOUBLE -> read("readDouble", double.class);
          case TEXT -> read("readText", String.class);
          case OBJECT ->
              MethodHandles.insertArguments(
                  read("readValue", Object.class, DeclaredType.class), 1, stored.declared());
        };
    return MethodHandles.explicitCastArguments(
        take, methodType(stored.field().getType(), ValueInput.class));
  }

  private static MethodHandle write(String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    return MethodHandles.lookup()
        .findVirtual(ValueOutput.class, name, methodType(void.class, parameters));
  }

  private static MethodHandle read(String name, Class<?> result, Class<?>... parameters)
      throws ReflectiveOperationException {
    return MethodHandles.lookup()
        .findVirtual(ValueInput.class, name, methodType(result, parameters));
  }
}
