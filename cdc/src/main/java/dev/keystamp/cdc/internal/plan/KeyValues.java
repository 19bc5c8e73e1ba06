package dev.keystamp.cdc.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.cdc.internal.db.Column.Type;
import dev.keystamp.spi.follow.KeyPattern.Kind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.HexFormat;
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

  static boolean converts(Type type, Kind kind) {
    boolean number = type == Type.INTEGER || type == Type.DECIMAL;
    boolean text = type == Type.TEXT || type == Type.PADDED_TEXT;
    return switch (kind) {
      case INTEGER, DECIMAL -> number;
      case STRING -> text || type == Type.INTEGER || type == Type.UUID || type == Type.DATE;
      case DIGITS -> text || number;
      case UUID_STRING -> text || type == Type.UUID;
      case WORDS -> text || type == Type.DATE;
      case UUID -> text || type == Type.UUID || type == Type.BYTES;
      case BOOLEAN -> type == Type.BOOLEAN || type == Type.INTEGER;
      case DAY -> type == Type.DATE;
      case BYTES -> type == Type.BYTES;
      case OTHER -> false;
    };
  }

  /**
   * Returns null if no key of that kind has this value.
   *
   * @throws IllegalArgumentException if the value is not of the column's type
   */
  static @Nullable String text(Object value, Type type, Kind kind) {
    String text = textOf(value, type);
    return switch (kind) {
      case INTEGER, DIGITS -> type == Type.DECIMAL ? whole(text) : text;
      case UUID -> uuid(text.strip());
      case BOOLEAN -> Boolean.toString(!text.equals("0"));
      default -> text;
    };
  }

  private static String textOf(Object value, Type type) {
    if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    } else if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return textOf(bytes, type);
    } else if (value instanceof byte[] bytes) {
      return type == Type.BYTES ? HexFormat.of().formatHex(bytes) : new String(bytes, UTF_8);
    }
    String text = value.toString();
    return switch (type) {
      case DATE -> LocalDate.ofEpochDay(Integer.parseInt(text)).toString();
      case DECIMAL -> new BigDecimal(text).toPlainString();
      case UUID -> UUID.fromString(text).toString();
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
