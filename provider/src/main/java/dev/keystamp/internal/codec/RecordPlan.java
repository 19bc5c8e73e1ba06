package dev.keystamp.internal.codec;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import org.jspecify.annotations.Nullable;

/** A record, rebuilt by its canonical constructor. */
final class RecordPlan extends ObjectPlan {
  private final Constructor<?> constructor;
  private final SlotCompiler.Lazy builder;

  RecordPlan(Class<?> type) {
    super(type);
    Constructor<?> canonical = Classes.canonicalConstructor(type);
    constructor = canonical;
    builder = new SlotCompiler.Lazy(slots.size(), () -> SlotCompiler.builder(canonical, slots));
  }

  @Override
  void write(GraphWriter out, Object value, Declared declared, int number) throws Throwable {
    writeSlots(out, value);
  }

  @Override
  @Nullable Object read(GraphReader in, Declared declared, int number) throws Throwable {
    MethodHandle compiled = builder.use();
    if (compiled != null) {
      return resolve(in, (Object) compiled.invokeExact(in));
    }
    @Nullable Object[] components = new Object[slots.size()];
    for (int i = 0; i < components.length; i++) {
      components[i] = slots.get(i).read(in);
    }
    return resolve(in, constructor.newInstance(components));
  }
}
