package dev.keystamp.internal.codec.value.jdk;

import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** What the JDK's common collections and maps know beside their contents, and how each is made. */
@SuppressWarnings("JdkObsolete") // Applications cache these types.
final class Containers {
  private Containers() {}

  /** Writes what a container knows beside its contents. */
  static void writeSettings(JdkType kind, ValueOutput out, Object value, DeclaredType declared)
      throws IOException {
    switch (kind) {
      case TREE_SET, SKIP_LIST_SET ->
          out.writeValue(((SortedSet<?>) value).comparator(), DeclaredType.of(Comparator.class));
      case TREE_MAP, SKIP_LIST_MAP ->
          out.writeValue(((SortedMap<?, ?>) value).comparator(), DeclaredType.of(Comparator.class));
      case LINKED_HASH_MAP ->
          out.writeBoolean(value instanceof LinkedHashMap<?, ?> map && isAccessOrdered(map));
      case ENUM_SET, ENUM_MAP -> {
        Class<?> enumType = JdkContainerProbe.enumTypeOf(value);
        out.writeBoolean(enumType == declared.first().raw());
        if (enumType != declared.first().raw()) {
          out.writeClassName(enumType);
        }
      }
      default -> {}
    }
  }

  /** Reads the settings and makes the empty container. */
  @SuppressWarnings({"unchecked", "rawtypes"}) // The enum type is only known at run time.
  static Object create(JdkType kind, ValueInput in, DeclaredType declared, int size) {
    int buckets = size + size / 3 + 1;
    return switch (kind) {
      case ARRAY_LIST -> new ArrayList<>(size);
      case LINKED_LIST -> new LinkedList<>();
      case ARRAY_DEQUE -> new ArrayDeque<>(size);
      case HASH_SET -> new HashSet<>(buckets);
      case LINKED_HASH_SET -> new LinkedHashSet<>(buckets);
      case TREE_SET -> new TreeSet<>(readComparator(in));
      case SKIP_LIST_SET -> new ConcurrentSkipListSet<>(readComparator(in));
      case CONCURRENT_SET -> ConcurrentHashMap.newKeySet(size);
      case ENUM_SET -> EnumSet.noneOf((Class) readEnumType(in, declared));
      case HASH_MAP -> new HashMap<>(buckets);
      case LINKED_HASH_MAP -> new LinkedHashMap<>(buckets, 0.75f, in.readBoolean());
      case TREE_MAP -> new TreeMap<>(readComparator(in));
      case CONCURRENT_MAP -> new ConcurrentHashMap<>(size);
      case SKIP_LIST_MAP -> new ConcurrentSkipListMap<>(readComparator(in));
      case ENUM_MAP -> new EnumMap(readEnumType(in, declared));
      default -> throw new IllegalStateException(kind + " is built after its contents");
    };
  }

  /** Makes a container from its elements, or from its keys and values in turn. */
  static Object build(JdkType kind, Object[] items, boolean toleratesNull) {
    return switch (kind) {
      case SHORT_LIST, FIXED_LIST -> toleratesNull ? Arrays.stream(items).toList() : List.of(items);
      case SHORT_SET, FIXED_SET -> Set.of(items);
      case SHORT_MAP, FIXED_MAP -> {
        Map.Entry<?, ?>[] entries = new Map.Entry<?, ?>[items.length / 2];
        Arrays.setAll(entries, i -> Map.entry(items[2 * i], items[2 * i + 1]));
        yield Map.ofEntries(entries);
      }
      case ARRAY_AS_LIST -> Arrays.asList(items);
      case COPY_ON_WRITE_LIST -> new CopyOnWriteArrayList<>(items);
      case EMPTY_LIST -> Collections.emptyList();
      case EMPTY_SET -> Collections.emptySet();
      case EMPTY_MAP -> Collections.emptyMap();
      case SINGLETON_LIST -> Collections.singletonList(items[0]);
      case SINGLETON_SET -> Collections.singleton(items[0]);
      case SINGLETON_MAP -> Collections.singletonMap(items[0], items[1]);
      default -> throw new IllegalStateException(kind + " is built before its contents");
    };
  }

  private static Class<?> readEnumType(ValueInput in, DeclaredType declared) {
    return in.readBoolean() ? declared.first().raw() : in.readClassName(Enum.class);
  }

  @SuppressWarnings("unchecked")
  private static @Nullable Comparator<Object> readComparator(ValueInput in) {
    return (Comparator<Object>) in.readValue(DeclaredType.of(Comparator.class));
  }

  /** No method tells, so a copy is tried out. */
  @SuppressWarnings({"unchecked", "NonApiType"})
  private static boolean isAccessOrdered(LinkedHashMap<?, ?> map) {
    Map<Object, Object> copy = (Map<Object, Object>) map.clone();
    copy.clear();
    copy.put(0, 0);
    copy.put(1, 1);
    copy.put(0, 0);
    return copy.keySet().iterator().next().equals(1);
  }
}
