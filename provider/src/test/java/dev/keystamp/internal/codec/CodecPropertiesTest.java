package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class CodecPropertiesTest {
  @Provide
  Arbitrary<Object> graphs() {
    return nested(
        Arbitraries.oneOf(
            Arbitraries.strings().withCharRange('\0', '\uffff').ofMaxLength(6),
            Arbitraries.strings().withChars("'%#@,[]1i").ofMaxLength(4),
            Arbitraries.longs(),
            Arbitraries.integers(),
            Arbitraries.longs().map(Double::longBitsToDouble),
            Arbitraries.integers().map(Float::intBitsToFloat),
            Arbitraries.bigDecimals(),
            Arbitraries.longs().map(Instant::ofEpochMilli),
            Arbitraries.of(Samples.Colour.class)),
        3);
  }

  /** Few enough that equal pairs are common. */
  @Provide
  Arbitrary<Object> similarGraphs() {
    return nested(Arbitraries.of(1, 1L, "1"), 1);
  }

  private static Arbitrary<Object> nested(Arbitrary<Object> leaves, int depth) {
    if (depth == 0) {
      return leaves;
    }
    Arbitrary<Object> inner = nested(leaves, depth - 1);
    Arbitrary<List<Object>> lists = inner.list().ofMaxSize(3);
    return Arbitraries.oneOf(
        leaves,
        lists,
        lists.map(List::copyOf),
        lists.map(LinkedHashSet::new),
        lists.map(Set::copyOf),
        Arbitraries.maps(inner, inner).ofMaxSize(2),
        inner.map(Optional::of),
        Combinators.combine(inner, inner.injectNull(0.2)).as(SampleKeys.Pair::new));
  }

  @Property(seed = "1", tries = 500, edgeCases = net.jqwik.api.EdgeCasesMode.NONE)
  void valuesComeBackEqual(@ForAll("graphs") Object value) throws Exception {
    assertThat(Codecs.copy(value)).isEqualTo(value);
  }

  @Property(seed = "2", tries = 500, edgeCases = net.jqwik.api.EdgeCasesMode.NONE)
  void keysComeBackEqual(@ForAll("graphs") Object key) throws Exception {
    assertThat(Codecs.KEYS.decode(Codecs.KEYS.encode(key))).isEqualTo(key);
  }

  @Property(seed = "3", tries = 2000, edgeCases = net.jqwik.api.EdgeCasesMode.NONE)
  void keysShareBytesExactlyWhenEqual(
      @ForAll("similarGraphs") Object one, @ForAll("similarGraphs") Object other) {
    assertThat(Codecs.keyText(one).equals(Codecs.keyText(other))).isEqualTo(one.equals(other));
  }
}
