package dev.keystamp.internal.codec;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the plans for an application's classes share: their fields and their substitutions. */
abstract class ObjectPlan extends Plan {
  final List<Slot> slots;
  private final @Nullable Method replacer;
  private final @Nullable Method resolver;
  private final SlotCompiler.Lazy writer;

  ObjectPlan(Class<?> type) {
    super(type, Tag.NAMED, true, Classes.fingerprint(type));
    List<Slot> all = new ArrayList<>();
    for (Class<?> level : Classes.hierarchy(type)) {
      all.addAll(Slot.declaredBy(level));
    }
    slots = all;
    replacer = Classes.substitution(type, "writeReplace");
    resolver = Classes.substitution(type, "readResolve");
    writer = new SlotCompiler.Lazy(all.size(), () -> SlotCompiler.writer(all));
  }

  @Override
  final @Nullable Method replacer() {
    return replacer;
  }

  @Override
  final boolean resolves() {
    return resolver != null;
  }

  final void writeSlots(GraphWriter out, Object value) throws Throwable {
    MethodHandle compiled = writer.use();
    if (compiled != null) {
      compiled.invokeExact(out, value);
      return;
    }
    for (Slot slot : slots) {
      slot.write(out, value);
    }
  }

  final @Nullable Object resolve(GraphReader in, Object instance)
      throws ReflectiveOperationException {
    if (resolver == null) {
      return instance;
    }
    Object resolved = resolver.invoke(instance);
    if (!type.isInstance(resolved)) {
      in.checkWhenComplete(resolved);
    }
    return resolved;
  }
}
