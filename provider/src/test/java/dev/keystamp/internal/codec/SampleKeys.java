package dev.keystamp.internal.codec;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Range;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.Arrays;
import java.util.Date;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HexFormat;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;

/** Key classes written in the ways that applications and frameworks write them. */
@SuppressWarnings("serial")
final class SampleKeys {
  record Pair(Object left, Object right) {}

  record Typed(
      LinkedList<String> list,
      SortedSet<String> sorted,
      EnumSet<Samples.Colour> colours,
      ImmutableList<Integer> frozen,
      Timestamp when) {}

  /** Compares a hash that its constructor computed, from an enum among other things. */
  static final class Eager {
    private final Samples.Colour colour;
    private final String name;
    private final int hashCode;

    Eager(String name, Samples.Colour colour) {
      this.colour = colour;
      this.name = name;
      this.hashCode = 17 * colour.hashCode() + name.hashCode();
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Eager key
          && hashCode == key.hashCode
          && colour == key.colour
          && name.equals(key.name);
    }

    @Override
    public int hashCode() {
      return hashCode;
    }
  }

  /** Caches lazily, ignores a note, and compares its name without case. */
  static final class Lenient {
    private final String name;
    private final String note;
    private final BigDecimal amount;
    private int hash;

    Lenient(String name, String note, String amount) {
      this.name = name;
      this.note = note;
      this.amount = new BigDecimal(amount);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Lenient key
          && name.equalsIgnoreCase(key.name)
          && amount.compareTo(key.amount) == 0;
    }

    @Override
    public int hashCode() {
      if (hash == 0) {
        hash = name.toLowerCase(Locale.ROOT).hashCode();
      }
      return hash;
    }
  }

  /** Its hash is data: a checksum that nothing else in it explains. */
  static class Blob {
    private final Object name;
    private final int hash;

    Blob(Object name, int hash) {
      this.name = name;
      this.hash = hash;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Blob blob && hash == blob.hash && name.equals(blob.name);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** Holds a method's arguments and a transient hash that {@code readObject} computes again. */
  static final class Parameters implements Serializable {
    private final Object[] values;
    private transient int hashCode;

    Parameters(int unrelated, Object... values) {
      this.values = values;
      this.hashCode = 3 + Arrays.deepHashCode(values);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Parameters key && Arrays.deepEquals(values, key.values);
    }

    @Override
    public int hashCode() {
      return hashCode;
    }

    private void readObject(ObjectInputStream in) throws Exception {
      in.defaultReadObject();
      hashCode = 3 + Arrays.deepHashCode(values);
    }
  }

  private SampleKeys() {}

  /** No two of these are equal. */
  static List<Object> distinct() {
    return List.of(
        "",
        "1",
        "1i",
        "-",
        "#",
        "'",
        "'1'",
        "@",
        "true",
        "~",
        "a",
        "a\uD800",
        "a?",
        "%0027",
        "😀",
        1L,
        1,
        (short) 1,
        (byte) 1,
        1f,
        1d,
        0d,
        -0d,
        0.1f,
        0.1 + 0.2,
        2e23,
        Double.NaN,
        Double.MIN_VALUE,
        Double.MAX_VALUE,
        Float.NEGATIVE_INFINITY,
        Double.POSITIVE_INFINITY,
        '1',
        true,
        BigInteger.ONE,
        BigDecimal.ONE,
        new BigDecimal("1.0"),
        new UUID(1, 2),
        Samples.Colour.GREEN,
        String.class,
        int.class,
        List.of(),
        List.of(""),
        List.of("", ""),
        List.of("','"),
        List.of(List.of()),
        Arrays.asList((Object) null),
        Set.of(),
        Map.of(),
        Set.of(1, 2, 3, "a", Samples.Colour.RED),
        Map.of(1, 2, 3, 4, 5, 6),
        Map.entry(1, 2),
        Optional.empty(),
        Optional.of(1),
        Locale.forLanguageTag("zh-Hant"),
        Locale.forLanguageTag("zh-Hans"),
        Samples.EARLY,
        Samples.EARLY.withLaterOffsetAtOverlap(),
        Samples.EARLY.toInstant(),
        Samples.EARLY.toLocalDate(),
        Samples.EARLY.toLocalTime(),
        Samples.EARLY.toLocalDateTime(),
        Samples.EARLY.toOffsetDateTime(),
        Duration.ofNanos(-1),
        GregorianCalendar.from(Samples.EARLY),
        new Date(0),
        Timestamp.valueOf("2024-01-01 00:00:00.000000001"),
        Timestamp.valueOf("2024-01-01 00:00:00.000000002"),
        URI.create("https://example.org/A"),
        URI.create("https://example.org/a"),
        InetAddress.getLoopbackAddress(),
        ByteBuffer.wrap(new byte[] {1}),
        Samples.user(),
        new Pair(null, 0),
        new Pair(0, null),
        new Pair(null, null),
        new Eager("a", Samples.Colour.RED),
        new Eager("a", Samples.Colour.GREEN),
        new Lenient("a", "n", "1"),
        new Blob("a", 0),
        new Blob("a", 1),
        new Blob("a", 2),
        new Parameters(0),
        new Parameters(0, Samples.Colour.RED, new byte[] {1}, new int[] {1}),
        new Parameters(0, 1, new String[] {"a"}),
        Range.closed(1, 2),
        Range.atLeast(1),
        com.google.common.base.Optional.absent(),
        new Typed(
            new LinkedList<>(List.of("a")),
            new TreeSet<>(Set.of("b", "a")),
            EnumSet.noneOf(Samples.Colour.class),
            ImmutableList.of(1),
            new Timestamp(5)));
  }

  /** A value whose parts keep a hash: one that differs between JVMs, and one that is data. */
  static Object hashingValue() {
    return Set.of(new Eager("a", Samples.Colour.RED), new Blob(Samples.Colour.RED, 5));
  }

  /** Prints that value and every key after shifting this JVM's identity hashes. */
  public static void main(String[] arguments) {
    for (int i = Integer.getInteger("shift"); i > 0; i--) {
      System.identityHashCode(new Object());
    }
    System.out.println(Samples.Colour.RED.hashCode());
    System.out.println(HexFormat.of().formatHex(Codecs.VALUES.encode(hashingValue())));
    for (Object key : distinct()) {
      System.out.println(HexFormat.of().formatHex(Codecs.KEYS.encode(key)));
    }
  }
}
