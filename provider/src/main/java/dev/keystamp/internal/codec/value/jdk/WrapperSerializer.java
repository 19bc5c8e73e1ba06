package dev.keystamp.internal.codec.value.jdk;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.IOException;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;

/** A JDK type that is built around other objects. */
final class WrapperSerializer extends StoredSerializer {
  private final JdkType wrapper;
  private final Class<?> backing;

  WrapperSerializer(JdkType wrapper) {
    super(wrapper.load(), wrapper.tag, true, 0);
    this.wrapper = wrapper;
    backing = Map.class.isAssignableFrom(type) ? Map.class : Collection.class;
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws IOException {
    if (value instanceof Optional<?> optional) {
      out.writeValue(optional.orElse(null), declared.first());
    } else if (value instanceof OptionalInt optional) {
      out.writeValue(optional.isPresent() ? optional.getAsInt() : null, DeclaredType.ANY);
    } else if (value instanceof OptionalLong optional) {
      out.writeValue(optional.isPresent() ? optional.getAsLong() : null, DeclaredType.ANY);
    } else if (value instanceof OptionalDouble optional) {
      out.writeValue(optional.isPresent() ? optional.getAsDouble() : null, DeclaredType.ANY);
    } else if (value instanceof Map.Entry<?, ?> entry) {
      out.writeValue(entry.getKey(), DeclaredType.ANY);
      out.writeValue(entry.getValue(), DeclaredType.ANY);
    } else {
      out.writeValue(JdkContainerProbe.backingOf(value), declared.as(backing));
    }
  }

  @Override
  public Object read(ValueInput in, DeclaredType declared, int number) {
    return switch (wrapper) {
      case OPTIONAL -> Optional.ofNullable(in.readValue(declared.first()));
      case OPTIONAL_INT ->
          in.readValue(DeclaredType.of(Integer.class)) instanceof Integer present
              ? OptionalInt.of(present)
              : OptionalInt.empty();
      case OPTIONAL_LONG ->
          in.readValue(DeclaredType.of(Long.class)) instanceof Long present
              ? OptionalLong.of(present)
              : OptionalLong.empty();
      case OPTIONAL_DOUBLE ->
          in.readValue(DeclaredType.of(Double.class)) instanceof Double present
              ? OptionalDouble.of(present)
              : OptionalDouble.empty();
      case ENTRY ->
          new AbstractMap.SimpleEntry<>(
              in.readValue(DeclaredType.ANY), in.readValue(DeclaredType.ANY));
      case IMMUTABLE_ENTRY ->
          new AbstractMap.SimpleImmutableEntry<>(
              in.readValue(DeclaredType.ANY), in.readValue(DeclaredType.ANY));
      default -> wrap(requireNonNull(in.readValue(declared.as(backing))));
    };
  }

  private Object wrap(Object inner) {
    return switch (wrapper) {
      case UNMODIFIABLE_LIST, UNMODIFIABLE_ARRAY_LIST ->
          Collections.unmodifiableList((List<?>) inner);
      case UNMODIFIABLE_SET -> Collections.unmodifiableSet((Set<?>) inner);
      case UNMODIFIABLE_MAP -> Collections.unmodifiableMap((Map<?, ?>) inner);
      case SYNCHRONIZED_LIST, SYNCHRONIZED_ARRAY_LIST ->
          Collections.synchronizedList((List<?>) inner);
      case SYNCHRONIZED_SET -> Collections.synchronizedSet((Set<?>) inner);
      case SYNCHRONIZED_MAP -> Collections.synchronizedMap((Map<?, ?>) inner);
      default -> Collections.unmodifiableCollection((Collection<?>) inner);
    };
  }
}
