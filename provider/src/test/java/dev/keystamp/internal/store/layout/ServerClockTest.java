package dev.keystamp.internal.store.layout;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerClockTest {
  private static final long MILLI = 1_000_000;

  private final ServerClock clock = new ServerClock();

  @ParameterizedTest
  @ValueSource(longs = {9, 80, 2000, 40_000})
  void aSlowReplyDoesNotLowerTheBound(long millis) {
    clock.observe(1_000_000, 0);
    long bound = clock.atLeast(millis * MILLI);

    clock.observe(1_001_000, millis * MILLI);

    assertThat(clock.atLeast(millis * MILLI)).isEqualTo(bound);
    assertThat(clock.recent((millis + 25_000) * MILLI)).isTrue();
  }

  @Test
  void aQuickerReplyRaisesIt() {
    clock.observe(1_000_000, 5 * MILLI);
    clock.observe(1_006_000, 6 * MILLI);
    assertThat(clock.atLeast(6 * MILLI)).isEqualTo(1_006_000);
  }

  @Test
  void aClockThatWasSetBackIsFollowedAtOnce() {
    clock.observe(9_000_000, 0);
    clock.setBack(8_999_000, MILLI);
    assertThat(clock.atLeast(MILLI)).isEqualTo(8_999_000);
  }
}
