package dev.keystamp.internal.codec.value;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.guard.KnownClasses;
import dev.keystamp.internal.codec.reflect.ClassCache;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.value.fields.EnumSerializer;
import dev.keystamp.internal.codec.value.fields.FieldsSerializer;
import dev.keystamp.internal.codec.value.fields.NamedConstantSerializer;
import dev.keystamp.internal.codec.value.fields.RecordSerializer;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.StoredSerializers;
import dev.keystamp.internal.codec.value.graph.Tag;
import dev.keystamp.internal.codec.value.hooks.HookedSerializer;
import dev.keystamp.internal.codec.value.jdk.ArraySerializer;
import dev.keystamp.internal.codec.value.jdk.EncodedSerializer;
import dev.keystamp.internal.codec.value.jdk.JavaStreamSerializer;
import dev.keystamp.internal.codec.value.jdk.JdkType;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Chooses the serializer for a class, or says why there is none. */
public final class SerializerChoice extends StoredSerializers {
  private static final ClassCache<StoredSerializer> CHOSEN =
      new ClassCache<>(SerializerChoice::choose);

  @Override
  public StoredSerializer of(Class<?> type) {
    return CHOSEN.get(type);
  }

  @Override
  public StoredSerializer withTag(int tag) {
    return JdkType.serializerOf(tag);
  }

  @Override
  public boolean isImmutable(Object value) {
    return Immutability.holds(value);
  }

  @Override
  public boolean sameContent(@Nullable Object one, @Nullable Object other) {
    return Likeness.holds(one, other);
  }

  private static StoredSerializer choose(Class<?> type) {
    JdkType tagged = Classes.isJdk(type) ? JdkType.of(type) : null;
    if (tagged != null) {
      return JdkType.serializerOf(tagged.tag);
    }
    if (type.isArray()) {
      return new ArraySerializer(type, Tag.NAMED);
    }
    if (type.isEnum()) {
      return new EnumSerializer(type);
    }
    if (type.isHidden()) {
      if (!Serializable.class.isAssignableFrom(type)) {
        throw Fault.refused(type, "is a lambda that is not Serializable");
      }
      return CHOSEN.get(Classes.LAMBDA);
    }
    if (Classes.isJdk(type)) {
      StoredSerializer encoded = EncodedSerializer.of(type);
      if (encoded != null) {
        return encoded;
      }
      if (!JavaStreamSerializer.isValueType(type)) {
        throw Fault.refused(
            type, "is not one of the JDK's value types; make its field transient or drop it");
      }
      return new JavaStreamSerializer(type);
    }
    if (KnownClasses.BOUND_TO_IDENTITY.includes(type)) {
      throw Fault.refused(
          type, "is compared by identity, so a copy of what holds it is unequal; cache its bytes");
    }
    if (Classes.isOpen(type)) {
      if (type.isRecord()) {
        return new RecordSerializer(type);
      }
      StoredSerializer byFields =
          HookedSerializer.isNeeded(type) ? new HookedSerializer(type) : new FieldsSerializer(type);
      return KnownClasses.NAMED_CONSTANTS.includes(type)
          ? new NamedConstantSerializer(byFields)
          : byFields;
    }
    if (KnownClasses.BY_FIELDS.includes(type)) {
      throw Fault.refused(type, "is in a package that its module does not open to Keystamp");
    }
    if (!Serializable.class.isAssignableFrom(type)) {
      throw Fault.refused(
          type,
          "is not Serializable, and has fields in a JDK superclass or in a package that its"
              + " module does not open to Keystamp");
    }
    return new JavaStreamSerializer(type);
  }
}
