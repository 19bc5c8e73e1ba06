package dev.keystamp.internal.store.layout;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ServerClockTest {
  private static final long MILLI = 1_000_000;

  private final ServerClock clock = new ServerClock();

  @Test
  void aSlowReplyDoesNotLowerTheBound() {
    clock.observe(1_000_000, 0);
    clock.observe(1_001_000, 9 * MILLI);
    assertThat(clock.atLeast(MILLI / 10)).isEqualTo(1_000_100);
  }

  @Test
  void aClockThatWasSetBackIsFollowedAtOnceOrWithinASecond() {
    clock.observe(9_000_000, 0);
    clock.observe(4_000_000, MILLI);
    assertThat(clock.atLeast(MILLI)).isEqualTo(4_000_000);

    clock.observe(5_000_000, 1010 * MILLI);
    assertThat(clock.atLeast(1010 * MILLI)).isEqualTo(5_000_000);
  }
}
