package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.codec.value.fields.FieldCompiler;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CopierTest {
  private final ValueCodec codec =
      new ValueCodec(new CodecOptions(getClass().getClassLoader(), List.of(), 2048));

  static class Base {
    long id = 7;
  }

  static final class Box extends Base {
    final char letter;
    double weight = 1.5;
    String name = "box";
    Instant made = Instant.EPOCH;
    Object content;

    Box(Object content) {
      this.letter = 'x';
      this.content = content;
    }
  }

  static final class Cached {
    transient List<String> memo = new ArrayList<>();
  }

  static final class Pointer {
    static final Base TARGET = new Base();

    Object readResolve() {
      return TARGET;
    }
  }

  record Wrapped(List<String> items) {}

  @Test
  void aCopyIsEqualAndSharesNothingMutable() throws Exception {
    Box inner = new Box(new ArrayList<>(List.of("a", 1L, Thread.State.NEW)));
    Box value = new Box(new Object[] {inner, null, List.of("frozen")});
    Box template = (Box) decoded(value);
    assertThat(codec.canCopy(template, decoded(value))).isTrue();

    // Past the threshold, method handles take over from reflection.
    for (int i = 0; i < FieldCompiler.THRESHOLD + 10; i++) {
      Box copy = (Box) codec.copy(template);
      assertThat(codec.encode(copy)).isEqualTo(codec.encode(value));
      Object[] parts = (Object[]) copy.content;
      ((List<?>) ((Box) parts[0]).content).clear();
      ((Box) parts[0]).id++;
      parts[1] = "changed";
      copy.name = "changed";
    }
  }

  static Stream<Object> unsuitable() {
    Box shared = new Box(null);
    Box cycle = new Box(null);
    cycle.content = cycle;
    return Stream.of(
        new ArrayList<>(List.of(shared, shared)),
        cycle,
        new Date(0),
        new byte[] {1},
        new HashMap<>(),
        new Cached(),
        new Pointer(),
        new Wrapped(new ArrayList<>()),
        List.of(shared));
  }

  @ParameterizedTest
  @MethodSource("unsuitable")
  void whatACopyWouldGetWrongIsLeftToDecoding(Object content) throws Exception {
    Box value = new Box(content);
    assertThat(codec.canCopy(decoded(value), decoded(value))).isFalse();
  }

  private Object decoded(Object value) throws UndecodableException {
    byte[] bytes = codec.encode(value);
    return codec.decode(bytes, 0, bytes.length, Object.class);
  }
}
