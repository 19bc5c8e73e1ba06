package dev.keystamp.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.CacheException;

/**
 * Reads a properties file. {@link Properties} only resolves the escapes: given the whole file it
 * would name no line, keep quotes and comments in values, and silently drop a repeated key or a
 * stray backslash. An error never quotes a line: a password may have strayed onto it.
 */
final class SettingsFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern BLANK_OR_COMMENT = Pattern.compile("(?s)|(?:[#!;]|//).*");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:[\\\\:=#! ]|u\\p{XDigit}{4})");
  private static final Pattern SEPARATOR = Pattern.compile("\\h*+[=:]\\h*+|\\h++");
  private static final Pattern OTHER_FORMAT = Pattern.compile("(?s)(?:---|[{<\\[]).*|[\\w.-]+:");
  private static final Pattern QUOTED =
      Pattern.compile("(?s)([\"'])(.*?)\\1(?:\\h++(?:[#;]|//).*)?");
  private static final Pattern CURLY_QUOTE = Pattern.compile("[\\p{Pi}\\p{Pf}]");
  private static final Pattern INLINE_COMMENT = Pattern.compile("^#(?:\\h|$)|\\h(?:[#;]|//)");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[\\w.-]++[:}]");

  private SettingsFile() {}

  static SettingsSource read(URL url, String name) {
    try {
      URLConnection connection = url.openConnection();
      connection.setUseCaches(false); // or the JVM keeps a jar open for good
      try (InputStream in = connection.getInputStream()) {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
          throw invalid(name, "it is larger than 1MB");
        }
        return parse(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString(), name);
      }
    } catch (CharacterCodingException e) {
      throw notUtf8(name);
    } catch (IOException e) {
      throw new CacheException("Cannot read the settings file " + name + ": " + e, e);
    }
  }

  private static SettingsSource parse(String text, String name) throws IOException {
    if (text.indexOf(0) >= 0) {
      throw notUtf8(name);
    }
    SettingsSource source = new SettingsSource();
    List<String> lines = text.lines().map(SettingsFile::trim).toList();
    int next = 0;
    while (next < lines.size()) {
      String line = lines.get(next++);
      if (BLANK_OR_COMMENT.matcher(line).matches()) {
        continue;
      }
      String origin = name + ", line " + next;
      StringBuilder joined = new StringBuilder(line);
      while (continues(line) && next < lines.size() && isContinuation(lines.get(next))) {
        line = lines.get(next++);
        joined.deleteCharAt(joined.length() - 1).append(line);
      }
      add(source, joined.toString(), origin);
    }
    return source;
  }

  private static void add(SettingsSource source, String line, String origin) throws IOException {
    if (OTHER_FORMAT.matcher(line).matches()) {
      throw invalid(
          origin,
          "this looks like YAML, JSON, XML or INI, or another provider's file. Keystamp reads properties, such as keystamp.url=redis://localhost:6379");
    }
    Matcher separator =
        SEPARATOR.matcher(ESCAPE.matcher(line).replaceAll(e -> "_".repeat(e.group().length())));
    if (!separator.find()) {
      throw invalid(origin, "expected key=value");
    }
    String written = unescape(line.substring(0, separator.start()), origin);
    String text = line.substring(separator.end());
    if (!SettingKey.isOurs(written) && !resemblesAKey(written, text)) {
      throw invalid(
          origin, "every key starts with " + SettingKey.ROOT + ", as in " + Setting.URL.key());
    }
    SettingKey key = SettingKey.parse(written, origin);
    source.add(
        key,
        written,
        unescape(clean(new SettingValue(key.setting(), written, text, origin)), origin),
        origin);
  }

  private static String unescape(String text, String origin) throws IOException {
    if (ESCAPE.matcher(text).replaceAll("").contains("\\")) {
      throw invalid(
          origin, "a backslash starts an escape. Write it twice, or use / in a Windows path");
    }
    // The bars keep the spaces at either end.
    Properties parsed = new Properties();
    parsed.load(new StringReader("text=|" + text + "|"));
    String barred = parsed.getProperty("text", "||");
    return barred.substring(1, barred.length() - 1);
  }

  /** Whether a foreign key is safe to show, unlike the start of a password that lost its key. */
  private static boolean resemblesAKey(String written, String text) {
    String nearest = SettingKey.nearest(written);
    return (written.contains(".") && !text.isEmpty())
        || Messages.distance(written, nearest) <= 2
        || Messages.distance(written, nearest.substring(nearest.lastIndexOf('.'))) <= 1;
  }

  /** The value without its quotes or comment. */
  private static String clean(SettingValue value) {
    String text = value.text();
    Matcher quoted = QUOTED.matcher(text);
    boolean isQuoted = quoted.matches();
    if (PLACEHOLDER.matcher(text).find() && !(isQuoted && text.startsWith("'"))) {
      throw value.invalid(
          "${...} is not expanded. Set the environment variable itself, such as KEYSTAMP_PASSWORD, or put literal text in single quotes");
    }
    if (isQuoted) {
      return quoted.group(2);
    }
    if (text.startsWith("\"") || text.startsWith("'") || CURLY_QUOTE.matcher(text).lookingAt()) {
      throw value.invalid(
          "its quote is curly or is not closed. Put the whole value in straight quotes");
    }
    Matcher comment = INLINE_COMMENT.matcher(text);
    if (!comment.find()) {
      return text;
    }
    if (value.setting().type() == Setting.Type.SECRET) {
      throw value.invalid("part of it could be a comment. Put the password in quotes");
    }
    return trim(text.substring(0, comment.start()));
  }

  private static boolean continues(String line) {
    return line.replace("\\\\", "").endsWith("\\");
  }

  /** Before any other line, a final backslash is more likely the end of a password or a path. */
  private static boolean isContinuation(String line) {
    return !SettingKey.isOurs(line) && !BLANK_OR_COMMENT.matcher(line).matches();
  }

  /** Strips white space, with the no-break spaces and byte-order marks that editors leave. */
  private static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isPadding(text.charAt(start))) {
      start++;
    }
    while (start < end && isPadding(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  private static boolean isPadding(char c) {
    return Character.isWhitespace(c)
        || Character.isSpaceChar(c)
        || Character.getType(c) == Character.FORMAT;
  }

  private static CacheException notUtf8(String name) {
    return invalid(name, "it is not UTF-8 text. Save it as UTF-8");
  }

  private static CacheException invalid(String origin, String problem) {
    return new CacheException("Invalid settings file " + origin + ": " + problem + ".");
  }
}
