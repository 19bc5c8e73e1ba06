package dev.keystamp.internal.codec;

import java.util.HexFormat;

/** Makes stored text safe for a log or a terminal. */
final class Printable {
  private Printable() {}

  static String of(String text) {
    StringBuilder out = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            out.append('\\').append('u').append(HexFormat.of().toHexDigits(c));
        default -> out.append(c);
      }
    }
    return out.toString();
  }
}
