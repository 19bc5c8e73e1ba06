package dev.keystamp.internal.codec.value.graph;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.Constants;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the identity of a class's {@link Constants}. A singleton is stored by its name. Any other
 * constant must be immutable, since readers share it, and is stored with its contents too: a JVM
 * whose constant of that name holds something else reads a copy of what was written.
 */
final class ConstantSerializer extends StoredSerializer {
  private final StoredSerializer byContents;
  private final StoredSerializers rules;
  private final Object[] kept;

  ConstantSerializer(StoredSerializer byContents, StoredSerializers rules) {
    super(byContents.type, byContents.tag, true, byContents.fingerprint);
    this.byContents = byContents;
    this.rules = rules;
    kept =
        byContents.keepsOwnConstants()
            ? new Object[0]
            : Constants.of(type).all().stream()
                .filter(constant -> constant.isSingleton() || rules.isImmutable(constant.value()))
                .map(Constants.Constant::value)
                .toArray();
  }

  @SuppressWarnings("ReferenceEquality") // An equal object is not the constant.
  boolean keeps(Object value) {
    for (Object constant : kept) {
      if (constant == value) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws Throwable {
    Constants.Constant constant = requireNonNull(Constants.of(type).holding(value));
    out.writeText(constant.name());
    out.writeBoolean(constant.isSingleton());
    if (!constant.isSingleton()) {
      byContents.write(out, value, declared, number);
    }
  }

  @Override
  public @Nullable Object read(ValueInput in, DeclaredType declared, int number) throws Throwable {
    Constants.Constant constant = Constants.of(type).named(in.readRequiredText());
    boolean known = constant != null && keeps(constant.value());
    if (in.readBoolean()) {
      if (constant == null || !known) {
        throw Fault.changed(type);
      }
      return constant.value();
    }
    Object copy = byContents.read(in, declared, number);
    return constant != null && known && rules.sameContent(copy, constant.value())
        ? constant.value()
        : copy;
  }
}
