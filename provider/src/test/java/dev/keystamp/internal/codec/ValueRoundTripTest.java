package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.keystamp.internal.codec.value.fields.FieldCompiler;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ValueRoundTripTest {
  static Stream<Arguments> samples() {
    return Samples.equalAfterCopy().stream().map(sample -> Arguments.of(sample.getClass(), sample));
  }

  @ParameterizedTest(name = "{index} {0}")
  @MethodSource("samples")
  void comesBackEqual(Class<?> type, Object value) throws Exception {
    Object copy = Codecs.copy(value);
    assertThat(copy).isEqualTo(value);
    if (!(value instanceof Collection || value instanceof Map || value instanceof Map.Entry)) {
      assertThat(copy).hasSameClassAs(value);
    }
  }

  @Test
  void keepsTypesThatHaveNoEquals() throws Exception {
    assertThat(Codecs.copy(Pattern.compile("a+", Pattern.CASE_INSENSITIVE)).matcher("A").matches())
        .isTrue();
    assertThat(Codecs.copy(new AtomicLong(-4))).hasValue(-4);
    assertThat(Codecs.copy(new AtomicInteger(4))).hasValue(4);
    assertThat(Codecs.copy(new AtomicBoolean(true))).isTrue();
    assertThat(Codecs.copy(new AtomicReference<>(Samples.user()))).hasValue(Samples.user());
    assertThat(Codecs.copy(OffsetDateTime.timeLineOrder()))
        .isSameAs(OffsetDateTime.timeLineOrder());
    LongAdder adder = new LongAdder();
    adder.add(9);
    assertThat(Codecs.copy(adder)).hasValue(9);
    assertThat(Codecs.copy(new ArrayDeque<>(List.of(1, 2)))).containsExactly(1, 2);
    assertThat(Codecs.copy(new PriorityQueue<>(List.of(2, 1))).peek()).isEqualTo(1);
    assertThat(Codecs.copy(Map.of(1, 2).values())).containsExactly(2);
    assertThat(Codecs.copy(new StringBuilder("a"))).hasToString("a");
  }

  @Test
  void keepsWhatContainersKnowBesideTheirContents() throws Exception {
    Map<Integer, Integer> recent = new LinkedHashMap<>(4, 0.75f, true);
    recent.put(1, 1);
    recent.put(2, 2);
    Map<Integer, Integer> copy = Codecs.copy(recent);
    copy.get(1);
    assertThat(copy.keySet()).containsExactly(2, 1);

    Set<Integer> descending = new ConcurrentSkipListSet<>(Comparator.reverseOrder());
    descending.addAll(List.of(1, 2));
    assertThat(Codecs.copy(descending)).containsExactly(2, 1);

    Map<String, Integer> caseless = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    caseless.put("a", 1);
    assertThat(Codecs.copy(Collections.unmodifiableMap(caseless)).get("A")).isEqualTo(1);
    assertThatThrownBy(() -> Codecs.copy(Collections.unmodifiableMap(caseless)).clear())
        .isInstanceOf(UnsupportedOperationException.class);

    Properties defaults = new Properties();
    defaults.setProperty("a", "b");
    assertThat(Codecs.copy(new Properties(defaults)).getProperty("a")).isEqualTo("b");
    assertThat(Codecs.copy(new LinkedBlockingQueue<>(3)).remainingCapacity()).isEqualTo(3);
    assertThat(Codecs.copy(Stream.of(1).toList()).contains(null)).isFalse();
    assertThat(Codecs.copy(new EnumMap<>(DayOfWeek.class)).put(DayOfWeek.MONDAY, 1)).isNull();
  }

  static final class Rejected extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final Samples.Address where;

    Rejected(Samples.Address where, Throwable cause) {
      super("rejected", cause);
      this.where = where;
    }
  }

  @Test
  void keepsExceptions() throws Exception {
    Rejected thrown = new Rejected(new Samples.Address("Oslo", 1), new IOException("disk"));
    thrown.addSuppressed(new IllegalStateException("also"));
    Rejected copy = Codecs.copy(thrown);
    assertThat(copy).hasMessage("rejected").hasRootCauseMessage("disk");
    assertThat(copy.where).isEqualTo(thrown.where);
    assertThat(copy.getStackTrace()).isEqualTo(thrown.getStackTrace());
    assertThat(copy.getSuppressed()).hasSize(1);
  }

  @Test
  void keepsSerializableLambdas() throws Exception {
    int step = 3;
    Function<Integer, Integer> add = (Function<Integer, Integer> & Serializable) n -> n + step;
    assertThat(Codecs.copy(add).apply(1)).isEqualTo(4);
    Set<String> byLength =
        new TreeSet<>(
            Comparator.comparing((Function<String, Integer> & Serializable) String::length));
    byLength.addAll(List.of("aa", "b"));
    assertThat(Codecs.copy(byLength)).containsExactly("b", "aa");
  }

  @SuppressWarnings("serial")
  static final class Page extends ArrayList<String> {
    final int total;

    Page(int total) {
      this.total = total;
      add("header");
    }
  }

  @SuppressWarnings("serial")
  static final class Labelled extends HashMap<String, Object> {
    String label;
  }

  @SuppressWarnings("serial")
  static final class Deadline extends Date {
    String owner;
  }

  @Test
  void keepsSubclassesOfJdkClasses() throws Exception {
    Page page = Codecs.copy(new Page(9));
    assertThat(page).containsExactly("header");
    assertThat(page.total).isEqualTo(9);

    Labelled map = new Labelled();
    map.label = "l";
    map.put("user", Samples.user());
    map.put("day", LocalDate.EPOCH);
    map.put("list", List.of(ImmutableList.of(1), EnumSet.of(Samples.Colour.RED)));
    assertThat(Codecs.copy(map)).isEqualTo(map);
    assertThat(Codecs.copy(map).label).isEqualTo("l");

    Deadline deadline = new Deadline();
    deadline.setTime(5);
    deadline.owner = "Ada";
    assertThat(Codecs.copy(deadline).getTime()).isEqualTo(5);
    assertThat(Codecs.copy(deadline).owner).isEqualTo("Ada");
  }

  static class Base {
    int shadowed = 10;
  }

  static final class Derived extends Base {
    int shadowed = 20;
    boolean truth = true;
    byte small = -1;
    short medium = -2;
    char letter = '\uffff';
    float single = 1.5f;
    double wide = 2.5;
    final long fixed = System.nanoTime();
    String cleared = "default";
    List<String> names = new ArrayList<>(List.of("a"));
    transient List<String> scratch = new ArrayList<>();

    final class Inner {
      int outer() {
        return shadowed;
      }
    }
  }

  @Test
  void givesTheSameBytesAndObjectsBeforeAndAfterAClassIsCompiled() throws Exception {
    Derived derived = new Derived();
    derived.cleared = null;
    ((Base) derived).shadowed = 11;
    record Pair(Derived derived, Samples.Primitives primitives, String a, String b, long c) {}
    Pair pair =
        new Pair(
            derived,
            new Samples.Primitives(true, (byte) -1, (short) -2, '\uffff', 3, 4, 5, 6, "x", "y"),
            "a",
            "b",
            1);
    byte[] first = Codecs.VALUES.encode(pair);
    assertThat(Codecs.copy(pair)).usingRecursiveComparison().isEqualTo(pair);
    for (int i = 0; i < FieldCompiler.THRESHOLD + 1; i++) {
      assertThat(Codecs.VALUES.encode(Codecs.decode(Codecs.VALUES, first))).isEqualTo(first);
    }
    Pair copy = Codecs.copy(pair);
    assertThat(copy).usingRecursiveComparison().isEqualTo(pair);
    assertThat(((Base) copy.derived()).shadowed).isEqualTo(11);
    assertThat(copy.derived().scratch).isEmpty();
    assertThat(Codecs.copy(derived.new Inner()).outer()).isEqualTo(20);
  }

  static final class Node {
    Set<Node> friends = new HashSet<>();
    Object link;
    String name;

    Node(String name) {
      this.name = name;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Node node && Objects.equals(name, node.name);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(name);
    }
  }

  @Test
  void keepsCyclesAndSharedReferences() throws Exception {
    Node ada = new Node("Ada");
    Node bob = new Node("Bob");
    ada.friends.add(bob);
    bob.friends.add(ada);
    ada.link = new Samples.Box<>(List.of(bob, ada));
    Node copy = Codecs.copy(ada);
    Node friend = copy.friends.iterator().next();
    assertThat(friend.friends.contains(copy)).isTrue();
    assertThat(((List<?>) ((Samples.Box<?>) copy.link).content()).get(0)).isSameAs(friend);

    List<Node> many = IntStream.range(0, 200).mapToObj(i -> new Node("n" + i)).toList();
    List<List<Node>> twice = Codecs.copy(List.of(many, new ArrayList<>(many)));
    assertThat(twice.get(1))
        .usingElementComparator((a, b) -> a == b ? 0 : 1)
        .isEqualTo(twice.get(0));
  }

  @Test
  void refusesCyclesThatCouldNotBeRebuilt() {
    List<Object> inside = new ArrayList<>();
    Samples.Box<List<Object>> box = new Samples.Box<>(inside);
    inside.add(box);
    assertThatThrownBy(() -> Codecs.VALUES.encode(box))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("cycle", "Box.content");

    Node node = new Node("Ada");
    Set<Node> frozen = new HashSet<>(Set.of(node));
    IntStream.range(0, 2000).forEach(i -> frozen.add(new Node("n" + i)));
    node.link = Set.copyOf(frozen);
    assertThatThrownBy(() -> Codecs.VALUES.encode(node)).hasMessageContaining("cycle");
  }

  static final class Sealed {
    final transient List<String> scratch = new ArrayList<>();

    Sealed(int unused) {}
  }

  @Test
  void refusesWhatCannotBeStoredByClassAndField() {
    Runnable plain = () -> {};
    for (Object content : List.of(new ReentrantLock(), plain, Thread.currentThread())) {
      assertThatThrownBy(() -> Codecs.VALUES.encode(List.of(new Samples.Box<>(content))))
          .isInstanceOf(CacheException.class)
          .hasMessageContainingAll(content.getClass().getName(), "Samples$Box.content");
    }
    assertThatThrownBy(() -> Codecs.VALUES.encode(Comparator.comparing(String::length)))
        .hasMessageContaining("not Serializable");
    assertThatThrownBy(() -> Codecs.VALUES.encode(new Sealed(1)))
        .hasMessageContaining("Sealed.scratch");
  }

  @Test
  void compressesOnlyLongPayloadsAndLeavesTheBufferAlone() throws Exception {
    List<Samples.User> users = Stream.generate(Samples::user).limit(200).toList();
    byte[] packed = Codecs.VALUES.encode(users);
    byte[] plain =
        new ValueCodec(new CodecOptions(Codecs.OPTIONS.loader(), List.of(), Integer.MAX_VALUE))
            .encode(users);
    assertThat(packed.length).isLessThan(plain.length / 10);
    for (byte[] payload : List.of(packed, plain)) {
      byte[] buffer = new byte[payload.length + 20];
      System.arraycopy(payload, 0, buffer, 10, payload.length);
      byte[] before = buffer.clone();
      assertThat(Codecs.VALUES.decode(buffer, 10, payload.length, List.class)).isEqualTo(users);
      assertThat(ValueCodec.describe(buffer, 10, payload.length)).contains("List");
      assertThat(buffer).isEqualTo(before);
    }
    byte[] noise = new byte[5000];
    new Random(1).nextBytes(noise);
    assertThat(Codecs.VALUES.encode(noise)).hasSize(noise.length + 3);
  }

  @Test
  void recognisesDeepImmutability() {
    assertThat(List.of("a", 1, BigDecimal.ONE, Samples.EARLY, Samples.user(), Map.of(1, Set.of(2))))
        .allMatch(ValueCodec::isDeeplyImmutable);
    assertThat(
            List.of(
                new byte[0],
                new Date(),
                new Node("a"),
                new Samples.Box<>(new ArrayList<>()),
                List.of(new StringBuilder()),
                Optional.of(new int[0]),
                Collections.unmodifiableList(new ArrayList<>()),
                new ReentrantLock(),
                new Page(1)))
        .noneMatch(ValueCodec::isDeeplyImmutable);
  }
}
