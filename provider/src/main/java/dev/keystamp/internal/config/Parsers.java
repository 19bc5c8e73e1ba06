package dev.keystamp.internal.config;

import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns text into values. A refusal is an IllegalArgumentException that does not quote the text.
 */
final class Parsers {
  private static final String NUMBER = "(\\d{1,19}(?:\\.\\d{1,19})?|\\.\\d{1,19})";
  private static final Pattern QUANTITY = Pattern.compile(NUMBER + "\\h*([a-z%]*)\\h*");
  private static final Pattern THOUSANDS_OR_DECIMAL = Pattern.compile("[1-9]\\d{0,2}\\.\\d{3}");
  private static final Pattern CLASS_PATTERN =
      Pattern.compile("[\\p{javaJavaIdentifierPart}.]+\\*{0,2}");
  private static final Duration MAX_DURATION = Duration.ofDays(36_500);
  private static final Duration MAX_WAIT = Duration.ofDays(1);
  private static final String DURATION_FORM =
      "expected a duration such as 250ms, 30s, 10m, 2h, 7d or PT10M";
  private static final String SIZE_FORM = "expected a size such as 512, 2KB, 64MB or 1GB";

  private Parsers() {}

  /** Throws unless the value is of its setting's type. */
  static void check(SettingValue value) {
    Function<String, ?> parser =
        switch (value.setting().type()) {
          case URL -> RedisUrl::parse;
          case NAME -> Parsers::name;
          case TEXT, SECRET, CLASS -> text -> text;
          case FILE -> Parsers::path;
          case CLASS_LIST -> Parsers::classes;
          case BOOLEAN -> Parsers::bool;
          case CHOICE -> text -> choice(text, value.setting().choices());
          case INT -> Parsers::integer;
          case LONG -> Parsers::count;
          case SHARE -> text -> share(text, value.setting() == Setting.TTL_JITTER ? 50 : 100);
          case SIZE -> Parsers::size;
          case SIZE_OR_NONE -> Parsers::threshold;
          case DURATION -> Parsers::deadline;
          case DURATION_OR_NONE -> Parsers::durationOrNone;
          case DURATION_OR_ZERO -> Parsers::durationOrZero;
        };
    value.as(parser);
  }

  static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }

  static boolean isNone(String text) {
    return text.strip().equalsIgnoreCase("none");
  }

  static String name(String text) {
    require(!text.isEmpty(), "it cannot be empty");
    require(text.chars().noneMatch(Character::isISOControl), "it holds a control character");
    return text;
  }

  static Path path(String text) {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException("expected the path of a file", e);
    }
  }

  static List<String> classes(String text) {
    List<String> names =
        Arrays.stream(text.split("[,\\s]+", -1)).filter(name -> !name.isEmpty()).toList();
    require(
        names.stream().allMatch(CLASS_PATTERN.asMatchPredicate()),
        "expected names separated by commas, such as com.acme.User, com.acme.model.*");
    return names;
  }

  static boolean bool(String text) {
    return switch (lower(text)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException("expected true or false");
    };
  }

  static String choice(String text, List<String> choices) {
    require(
        choices.contains(lower(text)),
        "expected one of "
            + String.join(", ", choices)
            + "; the nearest is "
            + Messages.nearest(text, choices));
    return lower(text);
  }

  static long count(String text) {
    String digits = text.replace("_", "");
    require(
        digits.matches("\\d{1,18}"), "expected a whole number from 0 up, such as 10000 or 10_000");
    return Long.parseLong(digits);
  }

  static int integer(String text) {
    long count = count(text);
    require(count <= Integer.MAX_VALUE, "the most is " + Integer.MAX_VALUE);
    return (int) count;
  }

  static double share(String text, int mostPercent) {
    String form =
        "expected a share from 0 to %s, or from 0%% to %d%%"
            .formatted(BigDecimal.valueOf(mostPercent, 2).stripTrailingZeros(), mostPercent);
    Matcher quantity = QUANTITY.matcher(text);
    require(quantity.matches() && quantity.group(2).matches("%?"), form);
    double share =
        new BigDecimal(quantity.group(1))
            .movePointLeft(quantity.group(2).isEmpty() ? 0 : 2)
            .doubleValue();
    require(share <= mostPercent / 100.0, form);
    return share;
  }

  static long size(String text) {
    Matcher quantity = QUANTITY.matcher(lower(text).replace("_", ""));
    require(quantity.matches(), SIZE_FORM);
    long unit =
        switch (quantity.group(2)) {
          case "", "b", "byte", "bytes" -> 1;
          case "k", "kb", "kib" -> 1L << 10;
          case "m", "mb", "mib" -> 1L << 20;
          case "g", "gb", "gib" -> 1L << 30;
          default -> throw new IllegalArgumentException(SIZE_FORM);
        };
    require(unit > 1 || !quantity.group(1).contains("."), SIZE_FORM);
    BigDecimal bytes = times(quantity.group(1), unit);
    require(bytes.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) <= 0, "it is too large");
    return bytes.longValue();
  }

  /** A size that no array exceeds if it is {@code none}. */
  static int threshold(String text) {
    return isNone(text) ? Integer.MAX_VALUE : (int) Math.min(size(text), Integer.MAX_VALUE);
  }

  /** A time that somebody may spend waiting. */
  static Duration deadline(String text) {
    Duration duration = duration(text);
    require(!duration.isZero() && duration.compareTo(MAX_WAIT) <= 0, "it must be from 1ms to 1d");
    return duration;
  }

  static Optional<Duration> durationOrNone(String text) {
    if (isNone(text)) {
      return Optional.empty();
    }
    Duration duration = duration(text);
    require(!duration.isZero(), "zero could mean at once or never. Write none, or 1ms or more");
    return Optional.of(duration);
  }

  static Duration durationOrZero(String text) {
    return isNone(text) ? Duration.ZERO : duration(text);
  }

  private static Duration duration(String text) {
    if (text.matches(NUMBER)) {
      require(
          new BigDecimal(text).signum() == 0,
          "a bare number is ambiguous. Add a unit: " + text + "ms, " + text + "s or " + text + "m");
      return Duration.ZERO;
    }
    BigDecimal millis = lower(text).startsWith("p") ? isoMillis(text) : unitMillis(lower(text));
    require(millis.signum() == 0 || millis.compareTo(BigDecimal.ONE) >= 0, "the least is 1ms");
    require(
        millis.compareTo(BigDecimal.valueOf(MAX_DURATION.toMillis())) <= 0,
        "the most is " + MAX_DURATION.toDays() + "d");
    return Duration.ofMillis(millis.longValue());
  }

  private static BigDecimal isoMillis(String text) {
    try {
      Duration duration = Duration.parse(text);
      return BigDecimal.valueOf(duration.toSeconds())
          .movePointRight(3)
          .add(BigDecimal.valueOf(duration.toNanosPart(), 6));
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(DURATION_FORM, e);
    }
  }

  /** Adds up terms such as {@code 1h 30m}. */
  private static BigDecimal unitMillis(String text) {
    BigDecimal sum = BigDecimal.ZERO;
    Matcher term = QUANTITY.matcher(text);
    do {
      require(term.lookingAt(), DURATION_FORM);
      sum = sum.add(times(term.group(1), millisOf(term.group(2))));
      term.region(term.end(), text.length());
    } while (term.regionStart() < text.length());
    return sum;
  }

  private static long millisOf(String unit) {
    return switch (unit) {
      case "ms", "msec", "milli", "millis", "millisecond", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      default -> throw new IllegalArgumentException(DURATION_FORM);
    };
  }

  private static BigDecimal times(String number, long unit) {
    require(
        !THOUSANDS_OR_DECIMAL.matcher(number).matches(),
        "the dot could mark thousands or decimals. Write a whole number, in a smaller unit if need be");
    return new BigDecimal(number).multiply(BigDecimal.valueOf(unit));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
