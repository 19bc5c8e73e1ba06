package dev.keystamp.internal.codec;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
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
import java.util.Queue;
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

/** The JDK's common collections and maps. The tags are stored: never change one. */
@SuppressWarnings("JdkObsolete") // Applications cache these types.
enum Container implements Plans.BuiltIn {
  ARRAY_LIST(56, "ArrayList", Layout.SEQUENCE),
  LINKED_LIST(57, "LinkedList", Layout.SEQUENCE),
  ARRAY_DEQUE(58, "ArrayDeque", Layout.SEQUENCE),
  HASH_SET(59, "HashSet", Layout.SET),
  LINKED_HASH_SET(60, "LinkedHashSet", Layout.SET),
  TREE_SET(61, "TreeSet", Layout.SET),
  SKIP_LIST_SET(62, "concurrent.ConcurrentSkipListSet", Layout.SET),
  CONCURRENT_SET(63, "concurrent.ConcurrentHashMap$KeySetView", Layout.SET),
  ENUM_SET(64, "RegularEnumSet", Layout.SET),
  HASH_MAP(65, "HashMap", Layout.MAP),
  LINKED_HASH_MAP(66, "LinkedHashMap", Layout.MAP),
  TREE_MAP(67, "TreeMap", Layout.MAP),
  CONCURRENT_MAP(68, "concurrent.ConcurrentHashMap", Layout.MAP),
  SKIP_LIST_MAP(69, "concurrent.ConcurrentSkipListMap", Layout.MAP),
  ENUM_MAP(70, "EnumMap", Layout.MAP),
  // From here on a container is built after its contents.
  SHORT_LIST(71, "ImmutableCollections$List12", Layout.SEQUENCE),
  FIXED_LIST(72, "ImmutableCollections$ListN", Layout.SEQUENCE),
  SHORT_SET(73, "ImmutableCollections$Set12", Layout.SET),
  FIXED_SET(74, "ImmutableCollections$SetN", Layout.SET),
  SHORT_MAP(75, "ImmutableCollections$Map1", Layout.MAP),
  FIXED_MAP(76, "ImmutableCollections$MapN", Layout.MAP),
  ARRAY_AS_LIST(77, "Arrays$ArrayList", Layout.SEQUENCE),
  COPY_ON_WRITE_LIST(78, "concurrent.CopyOnWriteArrayList", Layout.SEQUENCE),
  EMPTY_LIST(79, "Collections$EmptyList", Layout.SEQUENCE),
  EMPTY_SET(80, "Collections$EmptySet", Layout.SET),
  EMPTY_MAP(81, "Collections$EmptyMap", Layout.MAP),
  SINGLETON_LIST(82, "Collections$SingletonList", Layout.SEQUENCE),
  SINGLETON_SET(83, "Collections$SingletonSet", Layout.SEQUENCE),
  SINGLETON_MAP(84, "Collections$SingletonMap", Layout.MAP);

  /** How the contents are laid out, and whether their place depends on their state. */
  enum Layout {
    SEQUENCE,
    SET,
    MAP
  }

  final Layout layout;
  private final int tag;
  private final String className;

  Container(int tag, String name, Layout layout) {
    this.tag = tag;
    this.className = "java.util.".concat(name);
    this.layout = layout;
  }

  /** What a view, such as a sublist or a key set, is copied into; null for any other class. */
  static @Nullable Container copyFor(Class<?> type) {
    if (!type.getName().startsWith("java.util.") || Queue.class.isAssignableFrom(type)) {
      return null;
    }
    if (Map.class.isAssignableFrom(type)) {
      return SortedMap.class.isAssignableFrom(type) ? TREE_MAP : LINKED_HASH_MAP;
    }
    if (Set.class.isAssignableFrom(type)) {
      return SortedSet.class.isAssignableFrom(type) ? TREE_SET : LINKED_HASH_SET;
    }
    return Collection.class.isAssignableFrom(type) ? ARRAY_LIST : null;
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
    return new ContainerPlan(this, type);
  }

  boolean isBuiltLast() {
    return tag >= SHORT_LIST.tag;
  }

  /** Writes what a container knows beside its contents. */
  void writeSettings(GraphWriter out, Object value, Declared declared) throws IOException {
    switch (this) {
      case TREE_SET, SKIP_LIST_SET ->
          out.writeValue(((SortedSet<?>) value).comparator(), Declared.of(Comparator.class));
      case TREE_MAP, SKIP_LIST_MAP ->
          out.writeValue(((SortedMap<?, ?>) value).comparator(), Declared.of(Comparator.class));
      case LINKED_HASH_MAP ->
          out.writeBoolean(value instanceof LinkedHashMap<?, ?> map && isAccessOrdered(map));
      case ENUM_SET, ENUM_MAP -> {
        Class<?> enumType = Internals.enumTypeOf(value);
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
  Object create(GraphReader in, Declared declared, int size) {
    int buckets = size + size / 3 + 1;
    return switch (this) {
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
      default -> throw new IllegalStateException(this + " is built after its contents");
    };
  }

  /** Makes a container from its elements, or from its keys and values in turn. */
  Object build(Object[] items, boolean toleratesNull) {
    return switch (this) {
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
      default -> throw new IllegalStateException(this + " is built before its contents");
    };
  }

  private static Class<?> readEnumType(GraphReader in, Declared declared) {
    return in.readBoolean() ? declared.first().raw() : in.readClassName(Enum.class);
  }

  @SuppressWarnings("unchecked")
  private static @Nullable Comparator<Object> readComparator(GraphReader in) {
    return (Comparator<Object>) in.readValue(Declared.of(Comparator.class));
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
