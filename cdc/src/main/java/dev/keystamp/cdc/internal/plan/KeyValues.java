package dev.keystamp.cdc.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keystamp.cdc.internal.db.Column;
import dev.keystamp.spi.follow.KeyPattern;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a column's value, as the connector gives it, into the text for a hole in a key. */
final class KeyValues {
  private static final Pattern UUID_TEXT =
      Pattern.compile(
          "(?i)(\\p{XDigit}{8})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{12})");

  private KeyValues() {}

  static boolean converts(Column.Type type, KeyPattern.Kind kind) {
    boolean number = type == Column.Type.INTEGER || type == Column.Type.DECIMAL;
    boolean text = type == Column.Type.TEXT || type == Column.Type.PADDED_TEXT;
    boolean uuid = type == Column.Type.UUID || type == Column.Type.TRIMMED_UUID;
    return switch (kind) {
      case INTEGER, DECIMAL -> number;
      case STRING -> text || type == Column.Type.INTEGER || uuid || type == Column.Type.DATE;
      case DIGITS -> text || number;
      case UUID_STRING -> text || uuid;
      case WORDS -> text || type == Column.Type.DATE;
      case UUID -> text || uuid || type == Column.Type.BYTES;
      case BOOLEAN -> type == Column.Type.BOOLEAN || type == Column.Type.INTEGER;
      case DAY -> type == Column.Type.DATE;
      case BYTES -> type == Column.Type.BYTES;
      case OTHER -> false;
    };
  }

  /**
   * The texts that a key of that kind can have for this value: mostly one, and none if it has none.
   *
   * @throws IllegalArgumentException if the value is not of the column's type
   */
  static List<String> texts(Object value, Column.Type type, KeyPattern.Kind kind) {
    String text = textOf(value, type);
    List<String> spellings =
        switch (type) {
          case PADDED_TEXT -> List.of(text, text.stripTrailing());
          case TRIMMED_UUID -> untrimmed(text);
          default -> List.of(text);
        };
    List<String> texts = new ArrayList<>(spellings.size());
    for (String spelling : spellings) {
      String converted =
          switch (kind) {
            case INTEGER, DIGITS -> type == Column.Type.DECIMAL ? whole(spelling) : spelling;
            case UUID -> uuid(spelling);
            case BOOLEAN -> Boolean.toString(!spelling.equals("0"));
            default -> spelling;
          };
      if (converted != null) {
        texts.add(converted);
      }
    }
    return texts;
  }

  /**
   * MariaDB logs a UUID without its trailing zero bytes, and Debezium 3.7 reads the rest as a
   * number. So each zero byte at the start may belong at the end.
   */
  private static List<String> untrimmed(String text) {
    List<String> candidates = new ArrayList<>(List.of(text));
    String digits = text.replace("-", "");
    while (candidates.size() < 16 && digits.startsWith("00")) {
      digits = digits.substring(2) + "00";
      candidates.add(requireNonNull(uuid(digits)));
    }
    return candidates;
  }

  private static String textOf(Object value, Column.Type type) {
    if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    } else if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return textOf(bytes, type);
    } else if (value instanceof byte[] bytes) {
      return type == Column.Type.BYTES ? HexFormat.of().formatHex(bytes) : new String(bytes, UTF_8);
    }
    String text = value.toString();
    return switch (type) {
      case DATE -> LocalDate.ofEpochDay(Integer.parseInt(text)).toString();
      case DECIMAL -> new BigDecimal(text).toPlainString();
      case UUID, TRIMMED_UUID -> UUID.fromString(text).toString();
      default -> text;
    };
  }

  private static @Nullable String whole(String decimal) {
    BigDecimal number = new BigDecimal(decimal).stripTrailingZeros();
    return number.scale() > 0 ? null : number.toPlainString();
  }

  private static @Nullable String uuid(String text) {
    Matcher parts = UUID_TEXT.matcher(text);
    return parts.matches() ? parts.replaceFirst("$1-$2-$3-$4-$5").toLowerCase(Locale.ROOT) : null;
  }
}
