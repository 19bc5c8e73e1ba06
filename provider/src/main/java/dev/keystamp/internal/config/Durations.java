package dev.keystamp.internal.config;

import java.time.Duration;

/** Reads durations that are given outside the settings, in the settings' own notation. */
public final class Durations {
  private Durations() {}

  /**
   * A positive duration such as {@code 10m}.
   *
   * @throws IllegalArgumentException with the reason, for any other text
   */
  public static Duration life(String text) {
    Parsers.require(!Parsers.isNone(text), "expected a duration such as 10m");
    return Parsers.durationOrNone(text.strip()).orElseThrow();
  }
}
