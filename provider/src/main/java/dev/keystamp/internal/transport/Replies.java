package dev.keystamp.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the replies to the transport's own commands. Another shape is an I/O failure. */
final class Replies {
  private Replies() {}

  static String text(@Nullable Object reply) throws IOException {
    if (reply instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    if (reply instanceof Long number) {
      return number.toString();
    }
    throw unexpected("text");
  }

  static long number(@Nullable Object reply) throws IOException {
    return reply instanceof Long number ? number : parse(text(reply));
  }

  static long parse(String digits) throws IOException {
    try {
      return Long.parseLong(digits);
    } catch (NumberFormatException e) {
      throw unexpected("a number");
    }
  }

  static List<?> list(@Nullable Object reply, int leastSize) throws IOException {
    if (reply instanceof List<?> list && list.size() >= leastSize) {
      return list;
    }
    throw unexpected("a list");
  }

  /** Finds a value in a list of alternating names and values. */
  static String field(@Nullable Object reply, String name) throws IOException {
    List<?> pairs = list(reply, 0);
    for (int i = 0; i + 1 < pairs.size(); i += 2) {
      if (text(pairs.get(i)).equals(name)) {
        return text(pairs.get(i + 1));
      }
    }
    throw unexpected(name);
  }

  /** Finds a value in lines of the form {@code name:value}. */
  static String line(@Nullable Object reply, String name) throws IOException {
    return text(reply)
        .lines()
        .filter(line -> line.startsWith(name + ":"))
        .map(line -> line.substring(name.length() + 1))
        .findFirst()
        .orElseThrow(() -> unexpected(name));
  }

  /** A node that does not know its own host is on the host that was asked. */
  static Address address(String host, long port, Address asked) {
    return new Address(host.isEmpty() || host.equals("?") ? asked.host() : host, (int) port);
  }

  private static IOException unexpected(String wanted) {
    return new IOException("the server's reply lacks " + wanted);
  }
}
