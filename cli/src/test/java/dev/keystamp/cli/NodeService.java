package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A Node.js process that invalidates with the manual's code. */
final class NodeService implements AutoCloseable {
  static final Path EXAMPLE = Path.of("../src-examples/node/invalidate.mjs");

  private final Process node;
  private final PrintWriter requests;
  private final BufferedReader results;

  NodeService(String url, String cache, Path folder) throws IOException {
    Path exported = folder.resolve("exported.json");
    Files.writeString(exported, Run.of(url, "script", cache).exits(0).out());
    node =
        new ProcessBuilder(
                "node",
                "src/test/resources/other-service.mjs",
                EXAMPLE.toString(),
                url,
                exported.toString())
            .redirectErrorStream(true)
            .start();
    requests = new PrintWriter(node.getOutputStream(), true, UTF_8);
    results = node.inputReader(UTF_8);
  }

  /** Returns "waited N", or Redis's error. */
  String invalidate(String type, Object key) {
    requests.println(new Gson().toJson(List.of(type, key.toString())));
    try {
      return results.readLine();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    node.destroyForcibly();
  }
}
