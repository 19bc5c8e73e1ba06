package dev.keystamp.internal.codec;

import static java.util.Objects.requireNonNull;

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

/** JDK types that are built around other objects. The tags are stored: never change one. */
enum Wrapper implements Plans.BuiltIn {
  OPTIONAL(53, "Optional"),
  ENTRY(54, "AbstractMap$SimpleEntry"),
  IMMUTABLE_ENTRY(55, "AbstractMap$SimpleImmutableEntry"),
  UNMODIFIABLE_COLLECTION(85, "Collections$UnmodifiableCollection"),
  UNMODIFIABLE_LIST(86, "Collections$UnmodifiableList"),
  UNMODIFIABLE_ARRAY_LIST(87, "Collections$UnmodifiableRandomAccessList"),
  UNMODIFIABLE_SET(88, "Collections$UnmodifiableSet"),
  UNMODIFIABLE_MAP(89, "Collections$UnmodifiableMap"),
  SYNCHRONIZED_LIST(90, "Collections$SynchronizedList"),
  SYNCHRONIZED_ARRAY_LIST(91, "Collections$SynchronizedRandomAccessList"),
  SYNCHRONIZED_SET(92, "Collections$SynchronizedSet"),
  SYNCHRONIZED_MAP(93, "Collections$SynchronizedMap"),
  OPTIONAL_INT(94, "OptionalInt"),
  OPTIONAL_LONG(95, "OptionalLong"),
  OPTIONAL_DOUBLE(96, "OptionalDouble");

  private final int tag;
  private final String className;

  Wrapper(int tag, String name) {
    this.tag = tag;
    this.className = "java.util.".concat(name);
  }

  @Override
  public int tag() {
    return tag;
  }

  @Override
  public String className() {
    return className;
  }

  @Override
  public Plan plan(Class<?> type) {
    return new WrapperPlan(this, type);
  }

  private static final class WrapperPlan extends Plan {
    private final Wrapper wrapper;
    private final Class<?> backing;

    WrapperPlan(Wrapper wrapper, Class<?> type) {
      super(type, wrapper.tag, true);
      this.wrapper = wrapper;
      backing = Map.class.isAssignableFrom(type) ? Map.class : Collection.class;
    }

    @Override
    void write(GraphWriter out, Object value, Declared declared, int number) throws IOException {
      if (value instanceof Optional<?> optional) {
        out.writeValue(optional.orElse(null), declared.first());
      } else if (value instanceof OptionalInt optional) {
        out.writeValue(optional.isPresent() ? optional.getAsInt() : null, Declared.ANY);
      } else if (value instanceof OptionalLong optional) {
        out.writeValue(optional.isPresent() ? optional.getAsLong() : null, Declared.ANY);
      } else if (value instanceof OptionalDouble optional) {
        out.writeValue(optional.isPresent() ? optional.getAsDouble() : null, Declared.ANY);
      } else if (value instanceof Map.Entry<?, ?> entry) {
        out.writeValue(entry.getKey(), Declared.ANY);
        out.writeValue(entry.getValue(), Declared.ANY);
      } else {
        out.writeValue(Internals.backingOf(value), declared.as(backing));
      }
    }

    @Override
    Object read(GraphReader in, Declared declared, int number) {
      return switch (wrapper) {
        case OPTIONAL -> Optional.ofNullable(in.readValue(declared.first()));
        case OPTIONAL_INT ->
            in.readValue(Declared.of(Integer.class)) instanceof Integer present
                ? OptionalInt.of(present)
                : OptionalInt.empty();
        case OPTIONAL_LONG ->
            in.readValue(Declared.of(Long.class)) instanceof Long present
                ? OptionalLong.of(present)
                : OptionalLong.empty();
        case OPTIONAL_DOUBLE ->
            in.readValue(Declared.of(Double.class)) instanceof Double present
                ? OptionalDouble.of(present)
                : OptionalDouble.empty();
        case ENTRY ->
            new AbstractMap.SimpleEntry<>(in.readValue(Declared.ANY), in.readValue(Declared.ANY));
        case IMMUTABLE_ENTRY ->
            new AbstractMap.SimpleImmutableEntry<>(
                in.readValue(Declared.ANY), in.readValue(Declared.ANY));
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
}
