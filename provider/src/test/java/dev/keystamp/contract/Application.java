package dev.keystamp.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.KeystampCache;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import javax.cache.CacheException;

/** A second JVM for tests of outages. It answers each command on its input with one line. */
final class Application {
  private Application() {}

  /** Takes the URL, and the manager's settings in one argument. */
  public static void main(String[] arguments) {
    try (Clients clients = new Clients(arguments[0])) {
      String[] settings = arguments[1].isEmpty() ? new String[0] : arguments[1].split(" ");
      KeystampCache<Long, User> users = clients.open(User.plain(), settings);
      Stage.awaitContact(users);
      System.out.println("open");
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> System.out.println(run(users, line.split(" "))));
    }
  }

  private static Object run(KeystampCache<Long, User> users, String[] words) {
    long id = Long.parseLong(words[1]);
    try {
      switch (words[0]) {
        case "invalidate" -> users.invalidate(id);
        case "put" -> users.put(id, User.of(id, 1));
        case "reconnect" -> Stage.awaitContact(users);
        default -> {
          User found = users.get(id);
          return found == null ? "missing" : found.revision();
        }
      }
      return "done";
    } catch (CacheException e) {
      return "failed";
    }
  }
}
