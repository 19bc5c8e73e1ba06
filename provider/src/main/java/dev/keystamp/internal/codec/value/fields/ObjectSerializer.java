package dev.keystamp.internal.codec.value.fields;

import dev.keystamp.internal.codec.guard.KnownClasses;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.SerialHooks;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/** What the serializers of an application's classes share: their fields and their substitutions. */
public abstract class ObjectSerializer extends StoredSerializer {
  protected final List<StoredField> fields;
  private final @Nullable Method replacer;
  private final @Nullable Method resolver;
  private final FieldCompiler.Lazy writer;

  protected ObjectSerializer(Class<?> type) {
    super(type, true);
    List<StoredField> all = new ArrayList<>();
    for (Class<?> level : Classes.hierarchy(type)) {
      all.addAll(StoredField.declaredBy(level));
    }
    fields = all;
    replacer = passesOverHooks(type) ? null : SerialHooks.writeReplace(type);
    resolver = SerialHooks.readResolve(type);
    writer = new FieldCompiler.Lazy(all.size(), () -> FieldCompiler.writer(all));
  }

  /** Whether the class is stored by its fields, because its own serial form loses something. */
  public static boolean passesOverHooks(Class<?> type) {
    return KnownClasses.BY_FIELDS.includes(type) && SerialHooks.writeReplace(type) != null;
  }

  @Override
  protected final boolean keepsOwnConstants() {
    return replacer != null || resolver != null;
  }

  @Override
  public final @Nullable Method replacer() {
    return replacer;
  }

  @Override
  public final boolean resolves() {
    return resolver != null;
  }

  /** Makes instances whose fields can then be set. */
  protected final ObjectInstantiator<?> allocator() {
    ObjectInstantiator<?> allocator = Classes.allocator(type);
    Classes.requireSettable(fields.stream().map(StoredField::field).toList(), allocator);
    return allocator;
  }

  final void writeFields(ValueOutput out, Object value) throws Throwable {
    MethodHandle compiled = writer.use();
    if (compiled != null) {
      compiled.invokeExact(out, value);
      return;
    }
    for (StoredField stored : fields) {
      stored.write(out, value);
    }
  }

  protected final @Nullable Object resolve(ValueInput in, Object instance)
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
