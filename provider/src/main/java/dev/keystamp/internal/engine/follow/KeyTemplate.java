package dev.keystamp.internal.engine.follow;

import dev.keystamp.internal.codec.KeyText;
import dev.keystamp.spi.follow.KeyPattern.Hole;
import dev.keystamp.spi.follow.KeyPattern.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The stored text of a key with its values taken out: {@code #[42,'eu']} has the template {@code
 * #[{INTEGER},'{WORDS}']}. Stored text has braces only inside values, so they can mark the holes.
 */
public final class KeyTemplate {
  private static final String NAME = "[\\p{javaJavaIdentifierPart}.]";
  private static final Pattern VALUE =
      Pattern.compile(
          "(?<label>N*+)'(?<quoted>[^']*+)'|(?<uuid>@[0-9a-f-]{36})|(?<number>[-+0-9][\\w.+-]*+)|(?<word>N++)(?<constant>:N++)?"
              .replace("N", NAME));
  private static final Pattern HOLE = Pattern.compile("\\{([A-Z_]+)(?::(-?\\d+))?}");
  private static final Pattern FIELD =
      Pattern.compile("(\\p{javaJavaIdentifierPart}++)=[^=,\\[(]*+$");
  private static final Pattern WHOLE = Pattern.compile("(-?\\d+)([isb]?)");
  private static final Pattern DIGITS = Pattern.compile("-?\\d+");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern UNORDERED = Pattern.compile("\\b(set|map)\\[");
  private static final Pattern ONE_STRING = Pattern.compile("'\\{[A-Z_]+}'");
  private static final Map<Class<?>, String> OF_TYPE =
      Map.of(
          Long.class, "{INTEGER}",
          Integer.class, "{INTEGER}i",
          Short.class, "{INTEGER}s",
          String.class, "'{STRING}'",
          UUID.class, "@{UUID}");

  /** Stands for keys that are too many or too odd to tell apart. */
  static final String ANYTHING = "{OTHER}";

  private static final int LONGEST = 500;

  private final List<String> literals;
  private final List<MatchResult> holes;
  private final boolean oneString;

  KeyTemplate(String template) {
    literals = List.of(HOLE.split(template, -1));
    holes = HOLE.matcher(template).results().toList();
    oneString = ONE_STRING.matcher(template).matches();
  }

  /** The one template of all keys of a type, or null if they can have several. */
  static @Nullable String ofType(Class<?> keyType) {
    return OF_TYPE.get(keyType);
  }

  /** The template of a key's stored text. */
  static String of(String text) {
    if ("#'@+-0123456789".indexOf(text.charAt(0)) < 0) {
      return string(text);
    }
    String template =
        VALUE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(without((Matcher) found)));
    return template.length() > LONGEST || UNORDERED.matcher(template).find() ? ANYTHING : template;
  }

  private static String without(Matcher value) {
    String quoted = value.group("quoted");
    if (quoted != null) {
      String label = value.group("label");
      return switch (label) {
        case "", "char" -> label + string(quoted);
        case "bigint" -> "bigint'{INTEGER}'";
        case "decimal" -> "decimal'{DECIMAL:" + new BigDecimal(quoted).scale() + "}'";
        case "day" -> "day'{DAY}'";
        case "buffer", "bytes" -> label + "'{BYTES}'";
        default -> label + ANYTHING;
      };
    } else if (value.group("uuid") != null) {
      return "@{UUID}";
    } else if (value.group("number") != null) {
      Matcher whole = WHOLE.matcher(value.group());
      return whole.matches() ? "{INTEGER}" + whole.group(2) : ANYTHING;
    } else if (value.group("constant") != null) {
      return value.group("word") + ":{WORDS}";
    }
    return value.group().equals("true") || value.group().equals("false")
        ? "{BOOLEAN}"
        : value.group();
  }

  private static String string(String text) {
    if (DIGITS.matcher(text).matches()) {
      return "'{DIGITS}'";
    }
    return UUID_TEXT.matcher(text).matches() ? "'{UUID_STRING}'" : "'{WORDS}'";
  }

  /** The holes of a template, in order. */
  public static List<Hole> holesOf(String template) {
    KeyTemplate parsed = new KeyTemplate(template);
    List<Hole> all = new ArrayList<>();
    for (int i = 0; i < parsed.holes.size(); i++) {
      Matcher field = FIELD.matcher(parsed.literals.get(i));
      all.add(
          new Hole(Kind.valueOf(parsed.holes.get(i).group(1)), field.find() ? field.group(1) : ""));
    }
    return all;
  }

  /**
   * The key that has these values, or null if there can be none.
   *
   * @param fold what an index does to strings
   */
  @Nullable Object fill(List<String> values, UnaryOperator<String> fold) {
    if (oneString) {
      return fold.apply(values.get(0)); // Whether that is quoted depends on how it starts.
    }
    StringBuilder text = new StringBuilder(literals.get(0));
    for (int i = 0; i < holes.size(); i++) {
      String value = values.get(i);
      String scale = holes.get(i).group(2);
      if (scale != null) {
        BigDecimal number = new BigDecimal(value);
        if (number.signum() != 0 && number.stripTrailingZeros().scale() > Integer.parseInt(scale)) {
          return null;
        }
        value = number.setScale(Integer.parseInt(scale), RoundingMode.UNNECESSARY).toString();
      } else if (literals.get(i).matches("(?s)(.*[\\[,])?'")) {
        value = fold.apply(value);
      }
      text.append(value.replace("%", "%0025").replace("'", "%0027")).append(literals.get(i + 1));
    }
    return new KeyText(text.toString());
  }
}
