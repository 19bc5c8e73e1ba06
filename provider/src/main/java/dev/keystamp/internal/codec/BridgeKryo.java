package dev.keystamp.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.SerializerFactory;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.keystamp.KryoCustomizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Kryo} that users' serializers see. Objects and classes that they write through it go
 * back into the codec, with its types, fingerprints, guards and limits.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Kryo's own signatures are raw.
final class BridgeKryo extends Kryo {
  private final Serializer<Object> codec = new CodecSerializer();

  /** Null while Kryo's constructor adds its own defaults. */
  private @Nullable List<Class<?>> families;

  private final Set<Class<?>> predefined = new HashSet<>();

  private BridgeKryo() {}

  static BridgeKryo customized(ClassLoader loader, List<KryoCustomizer> customizers) {
    BridgeKryo kryo = new BridgeKryo();
    for (int id = 0; kryo.getRegistration(id) != null; id++) {
      kryo.predefined.add(Classes.boxed(kryo.getRegistration(id).getType()));
    }
    kryo.families = new ArrayList<>();
    kryo.setClassLoader(loader);
    kryo.setRegistrationRequired(false);
    kryo.setMaxDepth(Limits.VALUE_DEPTH);
    for (KryoCustomizer customizer : customizers) {
      customizer.customize(kryo);
    }
    kryo.setReferences(false);
    return kryo;
  }

  @Nullable Serializer<?> customSerializer(Class<?> type) {
    Registration registration = getClassResolver().getRegistration(type);
    Serializer<?> serializer =
        registration != null ? registration.getSerializer() : getDefaultSerializer(type);
    return serializer instanceof CodecSerializer || predefined.contains(type) ? null : serializer;
  }

  void writeCustom(GraphWriter out, Class<?> type, Object value) {
    getSerializer(type).write(this, out, value);
  }

  @Nullable Object readCustom(GraphReader in, Class<?> type) {
    return getSerializer(type).read(this, in, type);
  }

  @Override
  public void addDefaultSerializer(Class type, Serializer serializer) {
    addDefaultSerializer(type, new SerializerFactory.SingletonSerializerFactory(serializer));
  }

  @Override
  public void addDefaultSerializer(Class type, Class<? extends Serializer> serializer) {
    addDefaultSerializer(type, new SerializerFactory.ReflectionSerializerFactory(serializer));
  }

  @Override
  public void addDefaultSerializer(Class type, SerializerFactory factory) {
    if (families != null) {
      families.add(type);
      super.addDefaultSerializer(type, factory);
    }
  }

  @Override
  public Serializer getDefaultSerializer(Class type) {
    boolean custom = families != null && families.stream().anyMatch(f -> f.isAssignableFrom(type));
    return custom ? super.getDefaultSerializer(type) : codec;
  }

  @Override
  public void writeClassAndObject(Output output, @Nullable Object object) {
    writer(output).writeValue(object, Declared.ANY);
  }

  @Override
  public @Nullable Object readClassAndObject(Input input) {
    return reader(input).readValue(Declared.ANY);
  }

  @Override
  public @Nullable Registration writeClass(Output output, @Nullable Class type) {
    writeClassAndObject(output, type);
    return type == null ? null : getRegistration(type);
  }

  @Override
  public @Nullable Registration readClass(Input input) {
    Class<?> type = (Class<?>) reader(input).readValue(Declared.of(Class.class));
    return type == null ? null : getRegistration(type);
  }

  private static GraphWriter writer(Output output) {
    if (output instanceof GraphWriter out) {
      return out;
    }
    throw Fault.refused("a Kryo serializer must write nested objects to the Output it was given");
  }

  private static GraphReader reader(Input input) {
    if (input instanceof GraphReader in) {
      return in;
    }
    throw Fault.refused("a Kryo serializer must read nested objects from the Input it was given");
  }

  /** The serializer of every class for which the user has none. */
  private static final class CodecSerializer extends Serializer<Object> {
    CodecSerializer() {
      super(true);
    }

    @Override
    public void write(Kryo kryo, Output output, @Nullable Object object) {
      kryo.writeClassAndObject(output, object);
    }

    @Override
    public @Nullable Object read(Kryo kryo, Input input, Class<?> type) {
      return type.cast(kryo.readClassAndObject(input));
    }
  }
}
