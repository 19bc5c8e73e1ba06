package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Range;
import java.io.File;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.chrono.JapaneseDate;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Values of every kind that must come back equal. */
final class Samples {
  enum Colour {
    RED,
    GREEN {
      @Override
      public String toString() {
        return "green";
      }
    }
  }

  record Address(String city, int zip) {}

  record Box<T>(T content) {}

  record User(long id, String name, Colour colour, List<Address> homes, Instant joined) {}

  record Primitives(
      boolean z, byte b, short s, char c, int i, long j, float f, double d, String x, String y) {}

  static final ZonedDateTime EARLY =
      ZonedDateTime.of(2024, 10, 27, 2, 30, 0, 0, ZoneId.of("Europe/Oslo"));

  private Samples() {}

  static User user() {
    List<Address> homes = List.of(new Address("Oslo", 150), new Address("Rome", 118));
    return new User(7, "Ada", Colour.GREEN, homes, Instant.ofEpochSecond(1_700_000_000L, 5));
  }

  static List<Object> equalAfterCopy() {
    List<String> list = new ArrayList<>(List.of("a", "b", "c"));
    Map<String, Integer> map = new HashMap<>(Map.of("a", 1, "b", 2));
    TreeMap<String, Integer> sorted = new TreeMap<>(map);
    Set<String> fromMap = Collections.newSetFromMap(new HashMap<>());
    fromMap.add("a");
    Set<String> concurrent = ConcurrentHashMap.newKeySet();
    concurrent.add("a");
    ArrayListMultimap<String, Integer> listMultimap = ArrayListMultimap.create();
    listMultimap.putAll("a", List.of(1, 2));
    String longText = "x".repeat(200);
    return List.of(
        "",
        "é",
        "日本語 😀",
        "\uD800",
        List.of(longText, longText, "日".repeat(200), list, list),
        true,
        (byte) -1,
        (short) -2,
        'c',
        Integer.MIN_VALUE,
        Long.MAX_VALUE,
        -0f,
        Double.NaN,
        user(),
        new Box<>(new Box<>(List.of(user()))),
        Colour.GREEN,
        DayOfWeek.MONDAY,
        new Primitives(true, (byte) -1, (short) -2, '\uffff', -3, -4, 5f, 6d, "x", null),
        new byte[] {1},
        new boolean[] {true},
        new short[] {-1},
        new char[] {'c'},
        new int[] {-1},
        new long[] {-1},
        new float[] {1},
        new double[] {1},
        new String[] {"a", null},
        new int[][] {{1}, null},
        new Address[] {new Address("Oslo", 1)},
        new Serializable[] {1, new ArrayList<>(list)},
        List.of(),
        List.of(1),
        List.of(1, 2, 3),
        Set.of(),
        Set.of(1),
        Set.of(1, 2, 3),
        Map.of(),
        Map.of(1, 2),
        Map.of(1, 2, 3, 4),
        Arrays.asList(1, null),
        Stream.of(1, null).toList(),
        Collections.emptyList(),
        Collections.emptySet(),
        Collections.emptyMap(),
        Collections.singletonList(null),
        Collections.singleton(1),
        Collections.singletonMap(1, 2),
        Collections.emptySortedSet(),
        new LinkedList<>(list),
        new Vector<>(list),
        new Hashtable<>(map),
        new ConcurrentHashMap<>(map),
        new ConcurrentSkipListMap<>(map),
        new CopyOnWriteArrayList<>(list),
        new LinkedHashSet<>(list),
        sorted,
        EnumSet.of(Colour.GREEN),
        EnumSet.noneOf(Colour.class),
        EnumSet.of(Character.UnicodeScript.LATIN),
        new EnumMap<>(Map.of(Colour.GREEN, 1)),
        new EnumMap<Colour, Integer>(Colour.class),
        new Box<>(new EnumMap<>(Map.of(Colour.RED, 1))),
        Collections.unmodifiableList(list),
        Collections.unmodifiableList(new LinkedList<>(list)),
        Collections.unmodifiableList(new ArrayList<>()),
        Collections.unmodifiableList(List.of(1)),
        Collections.unmodifiableSet(map.keySet()),
        Collections.unmodifiableMap(map),
        Collections.unmodifiableMap(map).entrySet(),
        Collections.unmodifiableSortedMap(sorted),
        Collections.unmodifiableSet(EnumSet.of(Colour.RED)),
        Collections.synchronizedList(list),
        Collections.synchronizedSet(new HashSet<>(list)),
        Collections.synchronizedMap(map),
        Collections.synchronizedNavigableMap(sorted),
        Collections.checkedList(list, String.class),
        Collections.nCopies(3, "a"),
        fromMap,
        concurrent,
        list.subList(1, 2),
        map.keySet(),
        map.entrySet(),
        sorted.headMap("b"),
        sorted.descendingKeySet(),
        Map.entry(1, 2),
        new AbstractMap.SimpleEntry<>(1, null),
        Optional.of(user()),
        Optional.empty(),
        OptionalInt.of(1),
        OptionalLong.of(1),
        OptionalDouble.of(1),
        OptionalInt.empty(),
        new BigDecimal("1.50"),
        new BigDecimal("-1e-400").add(BigDecimal.TEN),
        BigInteger.TEN.pow(30),
        MathContext.DECIMAL64,
        new UUID(1, -2),
        URI.create("https://Example.org/a?b#c"),
        new File("a/b"),
        Path.of("a", "b"),
        InetAddress.getLoopbackAddress(),
        ByteBuffer.wrap(new byte[] {1, 2, 3}).position(1),
        BitSet.valueOf(new long[] {5}),
        UTF_8,
        Currency.getInstance("EUR"),
        Locale.UK,
        Locale.ROOT,
        Locale.forLanguageTag("zh-Hant-TW"),
        Locale.forLanguageTag("de-DE-u-co-phonebk"),
        new Locale("en_US"),
        String.class,
        int.class,
        Address[].class,
        EARLY,
        EARLY.withLaterOffsetAtOverlap(),
        EARLY.toOffsetDateTime(),
        EARLY.toLocalDate(),
        EARLY.toLocalTime(),
        LocalDateTime.MAX,
        OffsetDateTime.MAX,
        OffsetDateTime.MIN,
        OffsetTime.MAX,
        Instant.MIN,
        Duration.ofNanos(-1),
        Period.of(1, -2, 3),
        Year.of(5),
        YearMonth.of(12_345, 1),
        MonthDay.of(2, 29),
        ZoneOffset.UTC,
        EARLY.getZone(),
        JapaneseDate.of(2020, 1, 1),
        GregorianCalendar.from(EARLY),
        TimeZone.getTimeZone("Asia/Tokyo"),
        new SimpleTimeZone(3_600_000, "custom"),
        new Date(5),
        new java.sql.Date(5),
        new Time(5),
        Timestamp.valueOf("2024-01-01 00:00:00.123456789"),
        new Timestamp(-1),
        ImmutableList.of(),
        ImmutableList.of(1, 2),
        ImmutableSet.of(1, 2),
        ImmutableMap.of(1, 2, 3, 4),
        new Holder(ImmutableList.of("a"), ImmutableList.of("b", "c")),
        ImmutableListMultimap.of("a", 1, "a", 2),
        listMultimap,
        HashMultimap.create(listMultimap),
        com.google.common.base.Optional.absent(),
        Range.atLeast(1));
  }

  record Holder(ImmutableList<String> exact, List<String> general) {}
}
