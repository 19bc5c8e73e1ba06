package dev.keystamp.cdc.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names in SQL. */
public final class Names {
  private static final Pattern PART =
      Pattern.compile(
          "\\G\\s*(?:\"((?:[^\"]|\"\")++)\"|`((?:[^`]|``)++)`|([^.\"`\\s]++))\\s*(\\.|$)");

  private Names() {}

  /**
   * The parts of a name such as {@code shop."Order"}, without their quotes.
   *
   * @param folds whether a part without quotes stands for its lower case
   */
  static List<String> parse(String spelled, boolean folds) {
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(spelled);
    while (part.find()) {
      if (part.group(1) != null) {
        parts.add(part.group(1).replace("\"\"", "\""));
      } else if (part.group(2) != null) {
        parts.add(part.group(2).replace("``", "`"));
      } else {
        parts.add(folds ? part.group(3).toLowerCase(Locale.ROOT) : part.group(3));
      }
      if (part.group(4).isEmpty()) {
        return parts;
      }
    }
    return List.of(spelled); // Nothing has that name, which the caller then says.
  }

  /** The relation that a name stands for, in this schema unless it names one. */
  static Relation relation(String spelled, boolean folds, String schema) {
    List<String> parts = parse(spelled, folds);
    int last = parts.size() - 1;
    return new Relation(last == 0 ? schema : parts.get(last - 1), parts.get(last));
  }

  static String quote(String name, String quote) {
    return quote + name.replace(quote, quote + quote) + quote;
  }

  static String quote(Relation relation, String quote) {
    return quote(relation.schema(), quote) + "." + quote(relation.name(), quote);
  }

  /** Sixteen hexadecimal digits that stand for the text of something. */
  public static String digest(Object content) {
    UUID hash = UUID.nameUUIDFromBytes(content.toString().getBytes(UTF_8));
    return HexFormat.of()
        .toHexDigits(hash.getMostSignificantBits() ^ hash.getLeastSignificantBits());
  }
}
