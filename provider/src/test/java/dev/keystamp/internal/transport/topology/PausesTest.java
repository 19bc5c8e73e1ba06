package dev.keystamp.internal.transport.topology;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PausesTest {
  private static final long MS = 1_000_000;

  @Test
  void onlyASurveyThatBeganAfterAPauseEndsTheDoubt() {
    Pauses pauses = new Pauses(0);
    assertThat(pauses.beat(100 * MS)).isFalse();
    assertThat(pauses.mayHaveMissedNews(200 * MS)).isFalse();

    assertThat(pauses.mayHaveMissedNews(900 * MS)).isTrue();
    assertThat(pauses.beat(901 * MS)).isTrue();
    pauses.surveyed(110 * MS);
    assertThat(pauses.mayHaveMissedNews(902 * MS)).isTrue();

    pauses.surveyed(903 * MS);
    assertThat(pauses.mayHaveMissedNews(904 * MS)).isFalse();
  }
}
