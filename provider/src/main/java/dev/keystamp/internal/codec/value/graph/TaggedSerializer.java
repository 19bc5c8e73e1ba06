package dev.keystamp.internal.codec.value.graph;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import org.jspecify.annotations.Nullable;

/**
 * Writes an object with its tag. Users' serializers reach all other classes this way, whichever of
 * Kryo's methods they call, so what they nest gets its fingerprint and passes the guards.
 */
class TaggedSerializer extends Serializer<Object> {
  TaggedSerializer() {
    super(true);
  }

  @Override
  public final void write(Kryo kryo, Output output, @Nullable Object object) {
    kryo.writeClassAndObject(output, object);
  }

  @Override
  public final @Nullable Object read(Kryo kryo, Input input, Class<?> type) {
    return type.cast(kryo.readClassAndObject(input));
  }
}
