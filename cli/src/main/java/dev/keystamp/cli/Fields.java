package dev.keystamp.cli;

import com.google.gson.JsonPrimitive;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns one value into a bounded tree of maps, lists, text and numbers, for JSON. */
final class Fields {
  private static final int MAX_DEPTH = 32;
  private static final int MAX_PARTS = 10_000;
  private static final String LEFT_OUT = "(more is left out)";

  private final Set<Object> path = Collections.newSetFromMap(new IdentityHashMap<>());
  private int parts;

  @Nullable Object treeOf(@Nullable Object value) {
    parts++;
    if (value == null || value instanceof String || value instanceof Boolean) {
      return value;
    }
    if (value instanceof Number number && isJdk(value.getClass())) {
      return Double.isFinite(number.doubleValue()) ? new JsonPrimitive(number) : number.toString();
    }
    if (value instanceof Enum<?> constant) {
      return constant.name();
    }
    if (path.size() == MAX_DEPTH) {
      return LEFT_OUT;
    }
    if (!path.add(value)) {
      return "(cycle)";
    }
    try {
      return compositeOf(value);
    } catch (RuntimeException e) {
      // As from a Hibernate collection that was never loaded.
      return "(a %s, which throws %s)"
          .formatted(value.getClass().getName(), e.getClass().getSimpleName());
    } finally {
      path.remove(value);
    }
  }

  private @Nullable Object compositeOf(Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, MAX_PARTS))
          + (bytes.length > MAX_PARTS ? LEFT_OUT : "");
    }
    if (value.getClass().isArray()) {
      return listOf(
          IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).iterator());
    }
    if (value instanceof Collection<?> items) {
      return listOf(items.iterator());
    }
    if (value instanceof Map<?, ?> map) {
      return map.keySet().stream().allMatch(String.class::isInstance)
          ? namedOf(map)
          : listOf(map.entrySet().iterator());
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      Map<String, @Nullable Object> pair = new LinkedHashMap<>();
      pair.put("key", entry.getKey());
      pair.put("value", unlessSecret(entry.getKey(), entry.getValue()));
      return namedOf(pair);
    }
    if (value instanceof Optional<?> optional) {
      return treeOf(optional.orElse(null));
    }
    // The text of these would show all of what they hold.
    if (value instanceof AtomicReference<?> reference) {
      return treeOf(reference.get());
    }
    if (value instanceof AtomicReferenceArray<?> array) {
      return listOf(IntStream.range(0, array.length()).mapToObj(array::get).iterator());
    }
    if (value instanceof Calendar calendar) {
      return calendar.toInstant().toString();
    }
    return isJdk(value.getClass()) ? value.toString() : namedOf(fieldsOf(value));
  }

  private List<@Nullable Object> listOf(Iterator<?> items) {
    List<@Nullable Object> list = new ArrayList<>();
    while (items.hasNext() && parts < MAX_PARTS) {
      list.add(treeOf(items.next()));
    }
    if (items.hasNext()) {
      list.add(LEFT_OUT);
    }
    return list;
  }

  private Map<String, @Nullable Object> namedOf(Map<?, ?> named) {
    Map<String, @Nullable Object> tree = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : named.entrySet()) {
      if (parts >= MAX_PARTS) {
        tree.put("...", LEFT_OUT);
        break;
      }
      String name = String.valueOf(entry.getKey());
      tree.put(name, treeOf(unlessSecret(name, entry.getValue())));
    }
    return tree;
  }

  private static @Nullable Object unlessSecret(@Nullable Object name, @Nullable Object value) {
    boolean secret =
        (name instanceof String || name instanceof Enum)
            && name.toString().toLowerCase(Locale.ROOT).contains("password");
    return secret && value != null ? "(hidden)" : value;
  }

  private static Map<String, @Nullable Object> fieldsOf(Object value) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Class<?> type = value.getClass(); !isJdk(type); type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
          String name = field.getName();
          fields.put(
              fields.containsKey(name) ? type.getName() + "." + name : name, read(field, value));
        }
      }
    }
    return fields;
  }

  private static @Nullable Object read(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }
}
