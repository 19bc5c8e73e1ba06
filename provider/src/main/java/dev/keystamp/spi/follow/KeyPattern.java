package dev.keystamp.spi.follow;

import dev.keystamp.internal.engine.follow.KeyTemplate;
import java.util.List;

/**
 * The form of some of a cache's keys, with a hole for each value in them. It lets a JVM that lacks
 * the application's classes make keys from rows.
 *
 * @param index the name of the index whose keys these are, or empty for the entries' own
 * @param template for the provider to read
 */
public record KeyPattern(String cache, String index, String template) {
  /** What a hole takes. Its value is given as text. */
  public enum Kind {
    /** A whole number of any size, in decimal digits. */
    INTEGER,
    /** Any number, in decimal digits. */
    DECIMAL,
    /** A string of which nothing is known. */
    STRING,
    /** A string that is a whole number. */
    DIGITS,
    /** A string that is a UUID. */
    UUID_STRING,
    /** Any other string, or the name of an enum's constant. */
    WORDS,
    /** A UUID, in lower case. */
    UUID,
    /** {@code true} or {@code false}. */
    BOOLEAN,
    /** A date such as {@code 2027-01-31}. */
    DAY,
    /** Hexadecimal digits, in lower case. */
    BYTES,
    /** Something that no column can be turned into. */
    OTHER
  }

  /**
   * The place of one value.
   *
   * @param field the name of the field that holds it, or empty
   */
  public record Hole(Kind kind, String field) {}

  /** The holes, in the order in which their values are to be given. */
  public List<Hole> holes() {
    return KeyTemplate.holesOf(template);
  }
}
