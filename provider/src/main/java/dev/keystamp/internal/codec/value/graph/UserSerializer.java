package dev.keystamp.internal.codec.value.graph;

import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.reflect.Fingerprints;
import org.jspecify.annotations.Nullable;

/** Puts a fingerprint in front of what a serializer from a {@link KryoCustomizer} writes. */
final class UserSerializer extends StoredSerializer {
  UserSerializer(Class<?> type, Class<?> serializer) {
    super(type, Tag.NAMED, true, Fingerprints.of(type) ^ Fingerprints.of(serializer));
  }

  @Override
  protected boolean keepsOwnConstants() {
    return true;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void write(ValueOutput out, Object value, DeclaredType declared, int number) {
    out.kryo.lend(
        kryo -> {
          kryo.getSerializer(type).write(kryo, out, value);
          return null;
        });
  }

  @Override
  @SuppressWarnings("unchecked")
  public @Nullable Object read(ValueInput in, DeclaredType declared, int number) {
    return in.kryo.lend(kryo -> kryo.getSerializer(type).read(kryo, in, type));
  }
}
