package dev.keystamp.internal.engine.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.concurrent.ManualScheduler;
import dev.keystamp.internal.store.layout.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SecondInvalidationsTest {
  private final ManualScheduler time = new ManualScheduler();
  private final List<List<String>> sent = new ArrayList<>();
  private final SecondInvalidations second =
      new SecondInvalidations(
          Duration.ofSeconds(10),
          time,
          names -> sent.add(names.stream().map(name -> new String(name, UTF_8)).toList()));

  private void add(Object key) {
    second.add(List.of(Bytes.of(key.toString())));
  }

  @Test
  void eachComesAfterItsOwnDelayAndTheRestAtClose() {
    add("a");
    time.advance(Duration.ofSeconds(4));
    add("a");
    add("b");
    time.advance(Duration.ofSeconds(5));
    assertThat(sent).isEmpty();
    add("c");

    time.advance(Duration.ofSeconds(1));
    assertThat(sent).containsExactly(List.of("a"));
    time.advance(Duration.ofSeconds(4));
    second.close();
    time.advance(Duration.ofMinutes(1));
    assertThat(sent).containsExactly(List.of("a"), List.of("a", "b"), List.of("c"));
  }

  @Test
  void aFloodTakesOneTaskAndFewCalls() {
    for (int key = 0; key < 10_000; key++) {
      add(key);
    }
    assertThat(time.waiting()).isEqualTo(1);

    time.advance(Duration.ofSeconds(10));
    assertThat(sent).hasSize(10);
    assertThat(sent.stream().flatMap(List::stream).distinct()).hasSize(10_000);
  }
}
