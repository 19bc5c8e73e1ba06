package dev.keystamp.internal.engine.follow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.codec.CodecOptions;
import dev.keystamp.internal.codec.KeyCodec;
import dev.keystamp.spi.follow.KeyPattern;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class KeyTemplateTest {
  enum Colour {
    RED
  }

  record Sku(String region, long number) {}

  private final KeyCodec codec =
      new KeyCodec(new CodecOptions(getClass().getClassLoader(), List.of(), 0));

  @Test
  void aTemplateFilledWithAKeysValuesGivesThatKey() {
    UUID id = UUID.fromString("550e8400-e29b-41d4-a716-446655440000");
    Map<Object, List<String>> keys = new LinkedHashMap<>();
    keys.put(-42L, List.of("-42"));
    keys.put(42, List.of("42"));
    keys.put("plain", List.of("plain"));
    keys.put("42", List.of("42"));
    keys.put("", List.of(""));
    keys.put(id, List.of(id.toString()));
    keys.put(new BigDecimal("1.5"), List.of("1.500"));
    keys.put(new BigDecimal("100").stripTrailingZeros(), List.of("100"));
    keys.put(LocalDate.of(2027, 1, 31), List.of("2027-01-31"));
    keys.put(ByteBuffer.wrap(new byte[] {1, -1}), List.of("01ff"));
    keys.put(Colour.RED, List.of("RED"));
    keys.put(
        Arrays.asList(null, "it's {100%}", true, (short) 7), List.of("it's {100%}", "true", "7"));
    keys.put(new Sku("eu", 7), List.of("7", "eu"));

    keys.forEach(
        (key, values) -> {
          KeyTemplate template = new KeyTemplate(templateOf(key));
          assertThat(text(template.fill(values, UnaryOperator.identity()))).isEqualTo(text(key));
        });
  }

  @Test
  void holesTellTheirKindsAndFields() {
    assertThat(KeyTemplate.holesOf(templateOf(new Sku("eu", 7))))
        .containsExactly(
            new KeyPattern.Hole(KeyPattern.Kind.INTEGER, "number"),
            new KeyPattern.Hole(KeyPattern.Kind.WORDS, "region"));
    assertThat(KeyTemplate.holesOf(templateOf(List.of("7", 0.5))))
        .containsExactly(
            new KeyPattern.Hole(KeyPattern.Kind.DIGITS, ""),
            new KeyPattern.Hole(KeyPattern.Kind.OTHER, ""));
    assertThat(templateOf(Set.of(1L, 2L))).isEqualTo(KeyTemplate.ANYTHING);
  }

  private String templateOf(Object key) {
    return KeyTemplate.of(text(key));
  }

  private String text(Object key) {
    return new String(codec.encode(key), UTF_8);
  }
}
