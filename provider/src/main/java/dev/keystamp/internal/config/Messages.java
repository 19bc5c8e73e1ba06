package dev.keystamp.internal.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parts of error messages: users' text made safe to show, and the nearest valid name. */
final class Messages {
  private static final int MAX_SHOWN = 200;
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");
  private static final Pattern MAY_HOLD_SECRET = Pattern.compile("(?is)://|@|pass\\w*\\s*[=:\\s]");

  /** A key with a value run into it, as in {@code -Dkeystamp.password:secret}. */
  private static final Pattern RUN_ON =
      Pattern.compile("(?is)^(keystamp[._](?:sentinel[._])?password(?![-._]?file$)|.*?[=:@\\s]).+");

  private Messages() {}

  /** The text, shortened and with control characters spelt out. */
  static String printable(String text) {
    String shown = text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
    return INVISIBLE
        .matcher(shown)
        .replaceAll(c -> String.format(Locale.ROOT, "<U+%04X>", c.group().codePointAt(0)));
  }

  /** A value in quotes, unless it looks like a URL or a password in the wrong place. */
  static String value(String text) {
    String shown = printable(text);
    return text.indexOf('@') >= 0 || MAY_HOLD_SECRET.matcher(shown).find()
        ? "(value not shown)"
        : "\"" + shown + "\"";
  }

  /** An unknown key, cut off where a value may have run into it. */
  static String unknownKey(String key) {
    String shown = printable(key);
    Matcher runOn = RUN_ON.matcher(shown);
    return runOn.matches() ? runOn.group(1) + "..." : shown;
  }

  /** The candidate that the text most resembles. */
  static String nearest(String text, Collection<String> candidates) {
    return candidates.stream()
        .min(Comparator.comparingDouble(candidate -> unlikeness(text, candidate)))
        .orElseThrow();
  }

  /** Edits for each letter, with credit for a name that is only missing its start or its end. */
  static double unlikeness(String text, String candidate) {
    String a = letters(text);
    String b = letters(candidate);
    double share = distance(text, candidate) / (double) Math.max(a.length(), b.length());
    return a.length() > 2 && b.contains(a) ? share / 2 : share;
  }

  /** Insertions, deletions, changes and swaps between two names, ignoring case and punctuation. */
  static int distance(String first, String second) {
    String a = letters(first);
    String b = letters(second);
    int[][] edits = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int change = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(change, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[a.length()][b.length()];
  }

  private static String letters(String name) {
    return name.substring(0, Math.min(name.length(), MAX_SHOWN))
        .toLowerCase(Locale.ROOT)
        .replaceAll("[^a-z0-9]", "");
  }
}
