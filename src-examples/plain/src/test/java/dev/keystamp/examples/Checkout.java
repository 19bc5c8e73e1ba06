package dev.keystamp.examples;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The project's pages, and the sources that the build runs. */
final class Checkout {
  static final Path ROOT =
      Path.of(System.getProperty("checkout", "../..")).toAbsolutePath().normalize();

  private static final Pattern MODULE = Pattern.compile("<module>(.*?)</module>");

  private Checkout() {}

  static List<Path> pages() {
    try (Stream<Path> top = Files.list(ROOT)) {
      return Stream.concat(top, filesUnder(ROOT.resolve("docs")))
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every module's tests, and the examples, which their tests run. */
  static Stream<Path> sourcesThatRun() {
    return modulesOf(ROOT)
        .map(
            module ->
                module.resolve(
                    module.startsWith(ROOT.resolve("src-examples")) ? "src" : "src/test"))
        .flatMap(Checkout::filesUnder)
        .filter(file -> file.toString().endsWith(".java"));
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<Path> modulesOf(Path parent) {
    return MODULE
        .matcher(read(parent.resolve("pom.xml")))
        .results()
        .map(found -> parent.resolve(found.group(1)))
        .flatMap(module -> Stream.concat(Stream.of(module), modulesOf(module)));
  }

  private static Stream<Path> filesUnder(Path directory) {
    if (!Files.isDirectory(directory)) {
      return Stream.empty();
    }
    try (Stream<Path> files = Files.walk(directory)) {
      return files.toList().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
