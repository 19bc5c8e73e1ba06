package dev.keystamp.internal.codec.value.jdk;

import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A JDK collection or map: its size, its settings, then its elements or its keys and values. */
final class ContainerSerializer extends StoredSerializer {
  private final JdkType container;
  private final boolean builtLast;
  private final boolean isMap;
  private final boolean hashed;

  ContainerSerializer(JdkType container) {
    super(container.load(), container.tag, true, 0);
    this.container = container;
    isMap = Map.class.isAssignableFrom(type);
    hashed = isMap || (Set.class.isAssignableFrom(type) && container != JdkType.SINGLETON_SET);
    builtLast = container.isIn(JdkType.SHORT_LIST, JdkType.SINGLETON_MAP);
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws IOException {
    // A snapshot, so that the size matches the contents of a concurrent container.
    Object[] items = isMap ? flatten((Map<?, ?>) value) : ((Collection<?>) value).toArray();
    out.writeCount(isMap ? items.length / 2 : items.length);
    if (!builtLast) {
      Containers.writeSettings(container, out, value, declared);
      out.born(number);
    } else if (hashed) {
      out.hashedOnce();
    } else if (container == JdkType.FIXED_LIST) {
      out.writeBoolean(toleratesNull((List<?>) value, items));
    }
    for (int i = 0; i < items.length; i++) {
      out.writeValue(items[i], isMap && i % 2 == 1 ? declared.second() : declared.first());
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public Object read(ValueInput in, DeclaredType declared, int number) {
    int size = in.readCount();
    if (builtLast) {
      boolean toleratesNull = container == JdkType.FIXED_LIST && in.readBoolean();
      Object built = Containers.build(container, readItems(in, declared, size), toleratesNull);
      in.checkWhenComplete(built);
      return built;
    }
    Object target = Containers.create(container, in, declared, size);
    in.born(number, target);
    if (hashed) {
      place(in, target, readItems(in, declared, size));
    } else {
      Collection<@Nullable Object> sequence = (Collection<@Nullable Object>) target;
      DeclaredType element = declared.first();
      for (int i = 0; i < size; i++) {
        sequence.add(in.readValue(element));
      }
    }
    return target;
  }

  @SuppressWarnings("NullAway") // The containers that refuse null elements say so themselves.
  private Object[] readItems(ValueInput in, DeclaredType declared, int size) {
    Object[] items = new Object[isMap ? size * 2 : size];
    for (int i = 0; i < items.length; i++) {
      if (isMap && i % 2 == 1) {
        items[i] = in.readValue(declared.second());
      } else {
        items[i] = hashed ? in.readKey(declared.first()) : in.readValue(declared.first());
      }
    }
    return items;
  }

  /** Within a cycle a key may still lack the fields that it is hashed or sorted by. */
  private void place(ValueInput in, Object target, Object[] items) {
    if (!in.isCyclic()) {
      fill(target, items);
      return;
    }
    in.whenComplete(() -> fill(target, items));
    try {
      fill(target, items);
    } catch (RuntimeException incompleteKey) {
      // Filling now only serves constructors and hooks; a lasting failure recurs at the end.
    }
  }

  @SuppressWarnings("unchecked")
  private void fill(Object target, Object[] items) {
    if (isMap) {
      Map<Object, Object> map = (Map<Object, Object>) target;
      map.clear();
      for (int i = 0; i < items.length; i += 2) {
        map.put(items[i], items[i + 1]);
      }
    } else {
      Collection<Object> set = (Collection<Object>) target;
      set.clear();
      Collections.addAll(set, items);
    }
  }

  private static Object[] flatten(Map<?, ?> map) {
    List<Object> items = new ArrayList<>(map.size() * 2);
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      items.add(entry.getKey());
      items.add(entry.getValue());
    }
    return items.toArray();
  }

  /** {@code Stream.toList} and {@code List.of} share a class; only the former is copied. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean toleratesNull(List<?> list, Object[] items) {
    return Arrays.asList(items).contains(null) || List.copyOf(list) != list;
  }
}
