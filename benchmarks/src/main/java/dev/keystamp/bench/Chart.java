package dev.keystamp.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Draws the ratios of a Markdown page's first table as bars. It needs no class path. */
public final class Chart {
  private static final int ROW = 22;
  private static final int LEFT = 330;
  private static final int SPAN = 380;

  private Chart() {}

  /** Takes the page, and prints an SVG image. */
  public static void main(String[] arguments) throws IOException {
    List<String[]> rows =
        Files.readAllLines(Path.of(arguments[0])).stream()
            .dropWhile(line -> !line.startsWith("|--"))
            .skip(1)
            .takeWhile(line -> line.startsWith("|"))
            .map(line -> line.split("\\s*\\|\\s*", -1))
            .filter(cells -> !cells[2].isEmpty())
            .toList();
    double scale = SPAN / rows.stream().mapToDouble(Chart::ratio).max().orElseThrow();
    int height = (rows.size() + 2) * ROW;
    print(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
        LEFT + SPAN + 60, height);
    print("<rect width='100%%' height='100%%' fill='white'/>");
    int y = ROW;
    for (String[] cells : rows) {
      double width = ratio(cells) * scale;
      String threads = cells[2].equals("1") ? "1 thread" : cells[2] + " threads";
      print(
          "<text x='%d' y='%d' text-anchor='end'>%s, %s, beside %s</text>",
          LEFT - 8, y, cells[1], threads, cells[3]);
      print("<rect x='%d' y='%d' width='%.0f' height='16' fill='#3b78b8'/>", LEFT, y - 12, width);
      print("<text x='%.0f' y='%d'>%s</text>", LEFT + Math.max(width, scale) + 6, y, cells[6]);
      y += ROW;
    }
    print("<path d='M%.0f 4V%d' stroke='#c0392b'/>", LEFT + scale, y - 10);
    print("<text x='%.0f' y='%d' fill='#c0392b'>equally fast</text>", LEFT + scale - 30, y + 4);
    print("</svg>");
  }

  private static double ratio(String[] cells) {
    return Double.parseDouble(cells[6].replace("x", ""));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
