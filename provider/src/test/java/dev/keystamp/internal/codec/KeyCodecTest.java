package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.keystamp.internal.codec.fault.Limits;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KeyCodecTest {
  static Stream<Object> distinct() {
    return SampleKeys.distinct().stream();
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("distinct")
  void decodesToAnEqualKeyWithTheSameBytes(Object key) throws Exception {
    byte[] bytes = Codecs.KEYS.encode(key);
    Object decoded = Codecs.KEYS.decode(bytes);
    assertThat(decoded).isEqualTo(key).hasSameHashCodeAs(key);
    assertThat(Codecs.KEYS.encode(decoded)).isNotEmpty().isEqualTo(bytes);
  }

  @Test
  void unequalKeysNeverCollide() {
    assertThat(distinct().map(Codecs::keyText)).doesNotHaveDuplicates();
  }

  static Stream<List<Object>> equalKeys() {
    String text = "s";
    Map<String, Integer> roomy = new HashMap<>(1024);
    roomy.putAll(Map.of("Aa", 1, "BB", 2, "z", 3));
    return Stream.of(
        List.of(new SampleKeys.Pair(text, text), new SampleKeys.Pair(text, new String(text))),
        List.of(
            List.of(1), new ArrayList<>(List.of(1)), Stream.of(1).toList(), ImmutableList.of(1)),
        List.of(new Samples.Box<>(List.of(1)), new Samples.Box<>(new LinkedList<>(List.of(1)))),
        List.of(
            new HashSet<>(List.of("Aa", "BB")),
            new HashSet<>(List.of("BB", "Aa")),
            Set.of("Aa", "BB"),
            new TreeSet<>(Set.of("Aa", "BB")).descendingSet()),
        List.of(roomy, new HashMap<>(roomy), new TreeMap<>(roomy), ImmutableMap.copyOf(roomy)),
        List.of(new Date(5), new java.sql.Date(5), new Timestamp(5)),
        List.of(URI.create("HTTP://Example.org:080/%c3"), URI.create("http://example.org:80/%C3")),
        List.of(
            new SampleKeys.Lenient("Ada", "x", "1.50"), new SampleKeys.Lenient("ADA", "y", "1.5")),
        List.of(new SampleKeys.Blob("a", 1), new SampleKeys.Blob("a", 1) {}),
        List.of(
            new SampleKeys.Parameters(0, (Object) new String[] {"a"}),
            new SampleKeys.Parameters(0, (Object) new Object[] {"a"})));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("equalKeys")
  void equalKeysAreOneEntry(List<Object> keys) {
    assertThat(keys).allMatch(keys.get(0)::equals);
    assertThat(keys.stream().map(Codecs::keyText).distinct()).hasSize(1);
  }

  @Test
  void anotherJvmWithOtherIdentityHashesWritesTheSameBytes(@TempDir Path folder) throws Exception {
    List<String> lines = Codecs.runJvm(folder, SampleKeys.class, "-Dshift=1009").lines().toList();
    assertThat(lines.get(0)).isNotEqualTo(Integer.toString(Samples.Colour.RED.hashCode()));
    assertThat(Codecs.decode(Codecs.VALUES, HexFormat.of().parseHex(lines.get(1))))
        .isEqualTo(SampleKeys.hashingValue());
    assertThat(lines.subList(2, lines.size()))
        .isEqualTo(distinct().map(Codecs.KEYS::encode).map(HexFormat.of()::formatHex).toList());
  }

  @Test
  void decodesToTheDeclaredKeyType() throws Exception {
    assertThat(Codecs.KEYS.decode(Codecs.KEYS.encode(new Timestamp(5)), Timestamp.class))
        .isInstanceOf(Timestamp.class);
    assertThatThrownBy(() -> Codecs.KEYS.decode(Codecs.KEYS.encode("a"), Long.class))
        .isInstanceOf(UndecodableException.class);
  }

  @Test
  void refusesKeysThatCannotBeMadeRight() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    Map<String, Object> refused =
        Map.of(
            "Pair.left", new SampleKeys.Pair(new StringBuilder(), 1),
            "needs equals", new ValueRoundTripTest.Base(),
            "StringBuilder", new StringBuilder(),
            "Blob.hash", new SampleKeys.Blob(Samples.Colour.RED, 5),
            "cyclic", cycle,
            "longer than", "x".repeat(Limits.KEY_BYTES + 1));
    refused.forEach(
        (words, key) ->
            assertThatThrownBy(() -> Codecs.KEYS.encode(key))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining(words));
  }
}
