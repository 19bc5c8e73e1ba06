package dev.keystamp.faults;

import dev.keystamp.testkit.RedisOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The ACL rules that the manual gives, read from its page. */
final class LeastAcl {
  static final String USER = "app";
  static final String PASSWORD = "secret";

  private static final Path PAGE = Path.of("..", "docs", "operations", "security.md");

  private LeastAcl() {}

  /** The words of all the page's lines that start with {@code ACL SETUSER} and this user. */
  static List<String> rulesOf(String user) {
    String opening = "ACL SETUSER " + user + " ";
    try (Stream<String> lines = Files.lines(PAGE)) {
      return lines
          .filter(line -> line.startsWith(opening))
          .flatMap(line -> Stream.of(line.substring(opening.length()).split(" ")))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Options with the user in an ACL file, which outlasts a restart and a sentinel's rewriting. */
  static RedisOptions options(Path directory) {
    List<String> users =
        List.of(
            "user default on nopass ~* &* +@all",
            "user " + USER + " " + String.join(" ", rulesOf(USER)));
    try {
      Path file = Files.write(directory.resolve("users.acl"), users);
      return RedisOptions.defaults().args("--aclfile", file.toAbsolutePath().toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Puts the user's login into a URL that has none. */
  static String login(String url) {
    return url.replace("://", "://" + USER + ":" + PASSWORD + "@");
  }
}
