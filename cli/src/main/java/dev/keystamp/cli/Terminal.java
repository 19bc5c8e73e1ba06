package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The only way out for text. Results go to standard output and all else to standard error, in UTF-8
 * and with control characters escaped.
 */
final class Terminal {
  private static final Gson COMPACT =
      new GsonBuilder().serializeNulls().disableHtmlEscaping().create();
  private static final Gson INDENTED = COMPACT.newBuilder().setPrettyPrinting().create();
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\p{Cs}]");
  private static final Pattern LOGIN = Pattern.compile("(?s)(?<=:/{1,2})[^/].*@");
  private static final Pattern PASSWORD = Pattern.compile("(?is)(?<=password=).*");

  final PrintWriter out;
  final PrintWriter err;
  private final BooleanSupplier json;

  Terminal(OutputStream out, OutputStream err, BooleanSupplier json) {
    this.out = new PrintWriter(out, true, UTF_8);
    this.err = new PrintWriter(err, true, UTF_8);
    this.json = json;
  }

  /** The escapes are also JSON's, so JSON stays valid and keeps its meaning. */
  static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(escape(found.group())));
  }

  private static String escape(String characters) {
    return characters.chars().mapToObj("\\u%04x"::formatted).collect(Collectors.joining());
  }

  static List<String> indented(Object data) {
    return INDENTED.toJson(data).lines().toList();
  }

  boolean json() {
    return json.getAsBoolean();
  }

  /** Prints one result, as JSON or as these lines. */
  void result(Object data, List<String> lines) {
    (json() ? List.of(COMPACT.toJson(data)) : lines).forEach(line -> out.println(printable(line)));
  }

  /** Prints a result that has no other form. */
  void json(Object data) {
    out.println(printable(COMPACT.toJson(data)));
  }

  /** Prints results as JSON, or as a table with these headings. */
  <R> void table(List<R> results, List<String> headings, Function<R, List<String>> cells) {
    if (json()) {
      results.forEach(result -> result(result, List.of()));
    } else {
      align(Stream.concat(Stream.of(headings), results.stream().map(cells)).toList());
    }
  }

  static List<String> cells(Object... contents) {
    return Arrays.stream(contents).map(Object::toString).toList();
  }

  /** Sets two tables apart. */
  void gap() {
    if (!json()) {
      out.println();
    }
  }

  private void align(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    Arrays.setAll(
        widths, i -> rows.stream().mapToInt(row -> printable(row.get(i)).length()).max().orElse(0));
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String cell = printable(row.get(i));
        line.append(cell).append(" ".repeat(widths[i] - cell.length() + 2));
      }
      out.println(line.toString().stripTrailing());
    }
  }

  void note(String text) {
    err.println(printable(text));
  }

  /** A message may repeat an argument that was meant for another place, such as a URL. */
  void error(String text) {
    note("keystamp: " + PASSWORD.matcher(LOGIN.matcher(text).replaceAll("***@")).replaceAll("***"));
  }

  /** Whether anybody still reads standard output. */
  boolean heard() {
    return !out.checkError();
  }
}
