package dev.keystamp.internal.codec.value.fields;

import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;

/** An enum, by position; the fingerprint covers the names and order of its constants. */
public final class EnumSerializer extends StoredSerializer {
  private final Object[] constants;

  public EnumSerializer(Class<?> type) {
    super(type, false);
    constants = type.getEnumConstants();
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public void write(ValueOutput out, Object value, DeclaredType declared, int number) {
    out.writeCount(((Enum<?>) value).ordinal());
  }

  @Override
  public Object read(ValueInput in, DeclaredType declared, int number) {
    return constants[in.readUnsigned()];
  }
}
