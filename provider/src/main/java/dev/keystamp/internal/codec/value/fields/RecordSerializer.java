package dev.keystamp.internal.codec.value.fields;

import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import org.jspecify.annotations.Nullable;

/** A record, rebuilt by its canonical constructor. */
public final class RecordSerializer extends ObjectSerializer {
  private final Constructor<?> constructor;
  private final FieldCompiler.Lazy builder;

  public RecordSerializer(Class<?> type) {
    super(type);
    Constructor<?> canonical = Classes.canonicalConstructor(type);
    constructor = canonical;
    builder = new FieldCompiler.Lazy(fields.size(), () -> FieldCompiler.builder(canonical, fields));
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws Throwable {
    writeFields(out, value);
  }

  @Override
  public @Nullable Object read(ValueInput in, DeclaredType declared, int number) throws Throwable {
    MethodHandle compiled = builder.use();
    if (compiled != null) {
      return resolve(in, (Object) compiled.invokeExact(in));
    }
    @Nullable Object[] components = new Object[fields.size()];
    for (int i = 0; i < components.length; i++) {
      components[i] = fields.get(i).read(in);
    }
    return resolve(in, constructor.newInstance(components));
  }
}
