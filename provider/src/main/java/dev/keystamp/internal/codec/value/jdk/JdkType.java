package dev.keystamp.internal.codec.value.jdk;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.Tag;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's types that have a tag of their own. The tags are stored: never change one. A type is
 * named, not loaded, until it is needed.
 */
public enum JdkType {
  // Scalars that are immutable.
  STRING(Tag.STRING, "java.lang.String"),
  BOOLEAN(7, "java.lang.Boolean"),
  BYTE(8, "java.lang.Byte"),
  SHORT(9, "java.lang.Short"),
  CHARACTER(10, "java.lang.Character"),
  INTEGER(11, "java.lang.Integer"),
  LONG(12, "java.lang.Long"),
  FLOAT(13, "java.lang.Float"),
  DOUBLE(14, "java.lang.Double"),
  BIG_INTEGER(15, "java.math.BigInteger"),
  BIG_DECIMAL(16, "java.math.BigDecimal"),
  UNIQUE_ID(17, "java.util.UUID"),
  INSTANT(18, "java.time.Instant"),
  DURATION(19, "java.time.Duration"),
  LOCAL_DATE(20, "java.time.LocalDate"),
  LOCAL_TIME(21, "java.time.LocalTime"),
  LOCAL_DATE_TIME(22, "java.time.LocalDateTime"),
  OFFSET_DATE_TIME(23, "java.time.OffsetDateTime"),
  ZONED_DATE_TIME(24, "java.time.ZonedDateTime"),
  OFFSET_TIME(25, "java.time.OffsetTime"),
  PERIOD(26, "java.time.Period"),
  YEAR(27, "java.time.Year"),
  YEAR_MONTH(28, "java.time.YearMonth"),
  MONTH_DAY(29, "java.time.MonthDay"),
  ZONE_REGION(30, "java.time.ZoneRegion"),
  ZONE_OFFSET(31, "java.time.ZoneOffset"),
  LOCALE(32, "java.util.Locale"),
  CURRENCY(33, "java.util.Currency"),
  URI(34, "java.net.URI"),
  FILE(35, "java.io.File"),
  PATH(36, "java.nio.file.Path"),
  CHARSET(37, "java.nio.charset.Charset"),
  PATTERN(38, "java.util.regex.Pattern"),
  CLASS(39, "java.lang.Class"),
  CASE_INSENSITIVE_ORDER(40, "java.lang.String$CaseInsensitiveComparator"),
  REVERSE_ORDER(41, "java.util.Collections$ReverseComparator"),
  // Scalars that are mutable, or stand for nothing but their identity.
  OBJECT(42, "java.lang.Object"),
  DATE(43, "java.util.Date"),
  SQL_DATE(44, "java.sql.Date"),
  SQL_TIME(45, "java.sql.Time"),
  TIMESTAMP(46, "java.sql.Timestamp"),
  BIT_SET(47, "java.util.BitSet"),
  BYTE_BUFFER(48, "java.nio.ByteBuffer"),
  STRING_BUILDER(49, "java.lang.StringBuilder"),
  ATOMIC_BOOLEAN(50, "java.util.concurrent.atomic.AtomicBoolean"),
  ATOMIC_INTEGER(51, "java.util.concurrent.atomic.AtomicInteger"),
  ATOMIC_LONG(52, "java.util.concurrent.atomic.AtomicLong"),
  // Wrappers.
  OPTIONAL(53, "java.util.Optional"),
  ENTRY(54, "java.util.AbstractMap$SimpleEntry"),
  IMMUTABLE_ENTRY(55, "java.util.AbstractMap$SimpleImmutableEntry"),
  // Containers that are made empty and then filled.
  ARRAY_LIST(56, "java.util.ArrayList"),
  LINKED_LIST(57, "java.util.LinkedList"),
  ARRAY_DEQUE(58, "java.util.ArrayDeque"),
  HASH_SET(59, "java.util.HashSet"),
  LINKED_HASH_SET(60, "java.util.LinkedHashSet"),
  TREE_SET(61, "java.util.TreeSet"),
  SKIP_LIST_SET(62, "java.util.concurrent.ConcurrentSkipListSet"),
  CONCURRENT_SET(63, "java.util.concurrent.ConcurrentHashMap$KeySetView"),
  ENUM_SET(64, "java.util.RegularEnumSet"),
  HASH_MAP(65, "java.util.HashMap"),
  LINKED_HASH_MAP(66, "java.util.LinkedHashMap"),
  TREE_MAP(67, "java.util.TreeMap"),
  CONCURRENT_MAP(68, "java.util.concurrent.ConcurrentHashMap"),
  SKIP_LIST_MAP(69, "java.util.concurrent.ConcurrentSkipListMap"),
  ENUM_MAP(70, "java.util.EnumMap"),
  // Containers that are built after their contents.
  SHORT_LIST(71, "java.util.ImmutableCollections$List12"),
  FIXED_LIST(72, "java.util.ImmutableCollections$ListN"),
  SHORT_SET(73, "java.util.ImmutableCollections$Set12"),
  FIXED_SET(74, "java.util.ImmutableCollections$SetN"),
  SHORT_MAP(75, "java.util.ImmutableCollections$Map1"),
  FIXED_MAP(76, "java.util.ImmutableCollections$MapN"),
  ARRAY_AS_LIST(77, "java.util.Arrays$ArrayList"),
  COPY_ON_WRITE_LIST(78, "java.util.concurrent.CopyOnWriteArrayList"),
  EMPTY_LIST(79, "java.util.Collections$EmptyList"),
  EMPTY_SET(80, "java.util.Collections$EmptySet"),
  EMPTY_MAP(81, "java.util.Collections$EmptyMap"),
  SINGLETON_LIST(82, "java.util.Collections$SingletonList"),
  SINGLETON_SET(83, "java.util.Collections$SingletonSet"),
  SINGLETON_MAP(84, "java.util.Collections$SingletonMap"),
  // More wrappers.
  UNMODIFIABLE_COLLECTION(85, "java.util.Collections$UnmodifiableCollection"),
  UNMODIFIABLE_LIST(86, "java.util.Collections$UnmodifiableList"),
  UNMODIFIABLE_ARRAY_LIST(87, "java.util.Collections$UnmodifiableRandomAccessList"),
  UNMODIFIABLE_SET(88, "java.util.Collections$UnmodifiableSet"),
  UNMODIFIABLE_MAP(89, "java.util.Collections$UnmodifiableMap"),
  SYNCHRONIZED_LIST(90, "java.util.Collections$SynchronizedList"),
  SYNCHRONIZED_ARRAY_LIST(91, "java.util.Collections$SynchronizedRandomAccessList"),
  SYNCHRONIZED_SET(92, "java.util.Collections$SynchronizedSet"),
  SYNCHRONIZED_MAP(93, "java.util.Collections$SynchronizedMap"),
  OPTIONAL_INT(94, "java.util.OptionalInt"),
  OPTIONAL_LONG(95, "java.util.OptionalLong"),
  OPTIONAL_DOUBLE(96, "java.util.OptionalDouble"),
  // A lambda of the JDK's that some libraries' types hold.
  TIME_LINE_ORDER(97, "java.util.Comparator"),
  // Arrays.
  BYTES(100, "[B"),
  BOOLEANS(101, "[Z"),
  SHORTS(102, "[S"),
  CHARS(103, "[C"),
  INTS(104, "[I"),
  LONGS(105, "[J"),
  FLOATS(106, "[F"),
  DOUBLES(107, "[D"),
  OBJECTS(108, "[Ljava.lang.Object;"),
  STRINGS(109, "[Ljava.lang.String;"),
  SERIALIZABLES(110, "[Ljava.io.Serializable;");

  private static final Map<String, JdkType> BY_NAME = new HashMap<>();
  private static final @Nullable JdkType[] BY_TAG = new JdkType[Tag.FIRST_SEEN];

  /** A race only makes a second, equal serializer, whose fields are final. */
  private static final @Nullable StoredSerializer[] READY = new StoredSerializer[Tag.FIRST_SEEN];

  static {
    for (JdkType type : values()) {
      BY_NAME.put(type.className, type);
      BY_TAG[type.tag] = type;
    }
  }

  public final int tag;
  public final String className;

  JdkType(int tag, String className) {
    this.tag = tag;
    this.className = className;
  }

  public static StoredSerializer serializerOf(int tag) {
    StoredSerializer serializer = READY[tag];
    if (serializer == null) {
      JdkType type = BY_TAG[tag];
      if (type == null) {
        throw Fault.corrupt("unknown tag " + tag);
      }
      serializer = type.newSerializer();
      READY[tag] = serializer;
    }
    return serializer;
  }

  /** What a JDK class is stored as; null if it has no tag. */
  public static @Nullable JdkType of(Class<?> type) {
    JdkType exact = BY_NAME.get(type.getName());
    if (exact != null) {
      return exact;
    }
    if (type.isHidden() && type.isInstance(OffsetDateTime.timeLineOrder())) {
      return TIME_LINE_ORDER;
    }
    for (JdkType family : List.of(CHARSET, PATH, BYTE_BUFFER)) {
      if (family.load().isAssignableFrom(type)) {
        return family;
      }
    }
    if (Map.Entry.class.isAssignableFrom(type)) {
      return IMMUTABLE_ENTRY;
    }
    return JavaStreamSerializer.isValueType(type) ? null : copyOfView(type);
  }

  /** What a view, such as a sublist or a key set, is copied into; null for any other class. */
  private static @Nullable JdkType copyOfView(Class<?> type) {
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

  public boolean isImmutableScalar() {
    return isIn(STRING, REVERSE_ORDER) || this == TIME_LINE_ORDER;
  }

  boolean isIn(JdkType first, JdkType last) {
    return tag >= first.tag && tag <= last.tag;
  }

  Class<?> load() {
    try {
      return Class.forName(className);
    } catch (ClassNotFoundException e) {
      throw Fault.of(e);
    }
  }

  private StoredSerializer newSerializer() {
    if (isImmutableScalar() || isIn(OBJECT, ATOMIC_LONG)) {
      return new ScalarSerializer(this);
    }
    if (isIn(BYTES, SERIALIZABLES)) {
      return new ArraySerializer(load(), tag);
    }
    return isIn(ARRAY_LIST, SINGLETON_MAP)
        ? new ContainerSerializer(this)
        : new WrapperSerializer(this);
  }
}
