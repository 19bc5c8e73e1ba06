package dev.keystamp.cli;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Sizes and times as a person reads them. */
final class Units {
  private static final List<String> SIZES = List.of("KB", "MB", "GB", "TB");

  private Units() {}

  static String bytes(long count) {
    if (count < 1024) {
      return count + " B";
    }
    int step = Math.min(SIZES.size(), (Long.SIZE - 1 - Long.numberOfLeadingZeros(count)) / 10);
    return String.format(Locale.ROOT, "%.1f %s", count / Math.pow(1024, step), SIZES.get(step - 1));
  }

  static String millis(long count) {
    if (count < 1000) {
      return count + "ms";
    }
    Duration time = Duration.ofSeconds(count / 1000);
    return time.toDays() > 0
        ? time.toDays() + "d" + time.toHoursPart() + "h"
        : time.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
  }

  static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
