package dev.keystamp.internal.engine.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.store.layout.Bytes;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SeenKeysTest {
  @Test
  void knowsEachKeyAgainAndNoOther() {
    SeenKeys seen = new SeenKeys();
    assertThat(IntStream.range(0, 200_000).filter(i -> seen.add(Bytes.of("k" + i))).count())
        .isEqualTo(200_000);
    assertThat(IntStream.range(0, 300_000).filter(i -> seen.add(Bytes.of("k" + i))).count())
        .isEqualTo(100_000);
  }
}
