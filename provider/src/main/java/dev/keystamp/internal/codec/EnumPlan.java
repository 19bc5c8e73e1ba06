package dev.keystamp.internal.codec;

/** An enum, by position; the fingerprint covers the names and order of its constants. */
final class EnumPlan extends Plan {
  private final Object[] constants;

  EnumPlan(Class<?> type) {
    super(type, Tag.NAMED, false, Classes.fingerprint(type));
    constants = type.getEnumConstants();
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  void write(GraphWriter out, Object value, Declared declared, int number) {
    out.writeCount(((Enum<?>) value).ordinal());
  }

  @Override
  Object read(GraphReader in, Declared declared, int number) {
    return constants[in.readUnsigned()];
  }
}
