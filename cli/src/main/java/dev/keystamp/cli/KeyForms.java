package dev.keystamp.cli;

import dev.keystamp.spi.inspect.StoredKey;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Keys as a person sees and types them. A key's printed form is its stored text, with escapes, and
 * with an L after a Long: a bare 42 is then no key's printed form, and is free to mean any 42.
 */
final class KeyForms {
  private static final Pattern WHOLE = Pattern.compile("-?[0-9]+");
  private static final Pattern LONG = Pattern.compile("(-?[0-9]+)L");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:\\\\|u(\\p{XDigit}{4}))");

  /** What the JVM makes of bytes that its locale, or UTF-8, does not explain. */
  private static final String REPLACEMENT = Character.toString(0xFFFD);

  /** Longer text is not tried as a number, whose parsing is not linear. */
  private static final int NUMBER_LENGTH = 100;

  private static final List<Function<String, Object>> PARSERS =
      List.of(
          Long::valueOf,
          Integer::valueOf,
          Short::valueOf,
          Byte::valueOf,
          BigInteger::new,
          BigDecimal::new,
          Double::valueOf,
          Float::valueOf,
          Boolean::valueOf,
          UUID::fromString,
          text -> text.isEmpty() ? text : (Object) text.charAt(0));

  /** How to read what was typed. */
  enum Type {
    AUTO,
    PRINTED,
    STRING,
    LONG,
    INT,
    UUID
  }

  /**
   * The keys that some text may mean.
   *
   * @param printed the key that is printed as this text, if that reading applies
   */
  record Readings(String typed, @Nullable StoredKey printed, Set<StoredKey> all) {

    /** Decides by what Redis holds, or fails if that does not settle it. */
    Choice choose(Predicate<StoredKey> isPresent) {
      List<StoredKey> present = new ArrayList<>(all.stream().filter(isPresent).toList());
      if (present.isEmpty()) {
        return new Choice(null, present);
      }
      if (printed != null && present.remove(printed)) {
        return new Choice(printed, present);
      }
      if (present.size() > 1) {
        throw new Failure(
            Exit.MISUSE,
            "%s is ambiguous: the cache has %s. Give one of these, or a --type."
                .formatted(typed, join(present)));
      }
      return new Choice(present.get(0), List.of());
    }
  }

  /**
   * What was meant.
   *
   * @param key null if Redis has nothing under any reading
   * @param spared other readings that Redis has something under
   */
  record Choice(@Nullable StoredKey key, List<StoredKey> spared) {
    void explain(Terminal terminal) {
      if (key != null && !spared.isEmpty()) {
        terminal.note(
            "Took %s as it is. The cache also has %s.".formatted(print(key), join(spared)));
      }
    }
  }

  private KeyForms() {}

  static String print(StoredKey key) {
    String text = key.text();
    return WHOLE.matcher(text).matches()
        ? text + "L"
        : Terminal.printable(text.replace("\\", "\\\\").replace(REPLACEMENT, "\\ufffd"));
  }

  static String join(Iterable<StoredKey> keys) {
    List<StoredKey> all = new ArrayList<>();
    keys.forEach(all::add);
    return all.stream().map(KeyForms::print).collect(Collectors.joining(", "));
  }

  /** {@code stored} gives the form in which a cache or an index has a key. */
  static Readings read(String typed, Type type, Function<Object, StoredKey> stored) {
    if (typed.contains(REPLACEMENT)) {
      throw new Failure(
          Exit.MISUSE,
          "A key has bytes that are not text here. Use a UTF-8 locale, or escapes such as \\u00e9.");
    }
    StoredKey printed = type == Type.AUTO || type == Type.PRINTED ? unprint(typed) : null;
    Set<StoredKey> all = new LinkedHashSet<>();
    try {
      if (printed != null) {
        all.add(stored.apply(printed));
      }
      objectsOf(typed, type).forEach(key -> all.add(stored.apply(key)));
    } catch (IllegalArgumentException e) {
      all.clear();
    } catch (CacheException e) {
      throw new Failure(Exit.MISUSE, "That cannot be a key: " + e.getMessage());
    }
    if (all.isEmpty()) {
      throw new Failure(
          Exit.MISUSE, "'%s' does not suit --type %s.".formatted(typed, Units.word(type)));
    }
    return new Readings(typed, printed, all);
  }

  private static @Nullable StoredKey unprint(String typed) {
    Matcher number = LONG.matcher(typed);
    if (number.matches()) {
      return new StoredKey(number.group(1));
    }
    if (typed.isEmpty() || WHOLE.matcher(typed).matches()) {
      return null;
    }
    return new StoredKey(
        ESCAPE
            .matcher(typed)
            .replaceAll(
                escape ->
                    Matcher.quoteReplacement(
                        escape.group(1) == null
                            ? "\\"
                            : String.valueOf((char) HexFormat.fromHexDigits(escape.group(1))))));
  }

  private static List<Object> objectsOf(String typed, Type type) {
    return switch (type) {
      case AUTO -> guesses(typed);
      case PRINTED -> List.of();
      case STRING -> List.of(typed);
      case LONG -> List.of(Long.valueOf(typed));
      case INT -> List.of(Integer.valueOf(typed));
      case UUID -> List.of(UUID.fromString(typed));
    };
  }

  /** The string itself, and each simple value that Java would print as this text. */
  private static List<Object> guesses(String typed) {
    List<Object> keys = new ArrayList<>();
    for (int i = 0; i < PARSERS.size() && typed.length() <= NUMBER_LENGTH; i++) {
      try {
        Object key = PARSERS.get(i).apply(typed);
        String shown = key.toString();
        if (key instanceof UUID ? shown.equalsIgnoreCase(typed) : shown.equals(typed)) {
          keys.add(key);
        }
      } catch (IllegalArgumentException expected) {
        // The text is not of this type.
      }
    }
    keys.add(typed);
    return keys;
  }
}
