package dev.keystamp.internal.codec.value.graph;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.SerializerFactory;
import dev.keystamp.internal.codec.fault.Fault;
import org.jspecify.annotations.Nullable;

/** The factory of the serializers for all classes for which the user has none. */
public abstract class StoredSerializers
    extends SerializerFactory.BaseSerializerFactory<Serializer<?>> {
  /** Returns the class's serializer, or throws the {@link Fault} that says why it has none. */
  public abstract StoredSerializer of(Class<?> type);

  /** Returns the serializer of a JDK type that has a tag of its own. */
  public abstract StoredSerializer withTag(int tag);

  /** Whether nothing reachable from the object can change. */
  public abstract boolean isImmutable(Object value);

  /** Whether two objects hold the same, whatever their {@code equals} looks at. */
  public abstract boolean sameContent(@Nullable Object one, @Nullable Object other);

  @Override
  @SuppressWarnings("rawtypes") // Kryo's own signature is raw.
  public Serializer<?> newSerializer(Kryo kryo, Class type) {
    try {
      return of(type);
    } catch (Fault noInstanceCanBeStored) {
      return new TaggedSerializer(); // Kryo also asks about interfaces, and types of null fields.
    }
  }
}
