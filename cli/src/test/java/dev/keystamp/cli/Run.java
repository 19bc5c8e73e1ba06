package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One run of the command, on a thread of its own. */
final class Run {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final CompletableFuture<Integer> exit = new CompletableFuture<>();

  Run(String url, InputStream in, String... args) {
    List<String> all = new ArrayList<>(List.of("--url", url));
    all.addAll(List.of(args));
    Thread thread =
        new Thread(() -> exit.complete(Main.run(all.toArray(String[]::new), in, out, err)));
    thread.setDaemon(true);
    thread.start();
  }

  static Run of(String url, String... args) {
    return withInput(url, "", args);
  }

  static Run withInput(String url, String input, String... args) {
    return new Run(url, new ByteArrayInputStream(input.getBytes(UTF_8)), args);
  }

  /** Waits for the end, and checks that no control character was printed. */
  Run exits(int code) {
    assertThat(exit.orTimeout(45, TimeUnit.SECONDS).join()).as(out() + err()).isEqualTo(code);
    assertThat(out() + err()).doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]");
    return this;
  }

  String out() {
    return out.toString(UTF_8);
  }

  String err() {
    return err.toString(UTF_8);
  }

  List<JsonObject> json() {
    return out().lines().map(line -> JsonParser.parseString(line).getAsJsonObject()).toList();
  }

  List<String> column(String field) {
    return json().stream().map(row -> row.get(field).getAsString()).toList();
  }
}
