package dev.keystamp.internal.transport.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the replies to the transport's own commands. Another shape is an I/O failure. */
public final class Replies {
  private Replies() {}

  public static String text(@Nullable Object reply) throws IOException {
    if (reply instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    if (reply instanceof Long number) {
      return number.toString();
    }
    throw unexpected("text");
  }

  public static long number(@Nullable Object reply) throws IOException {
    return reply instanceof Long number ? number : parse(text(reply));
  }

  public static long parse(String digits) throws IOException {
    try {
      return Long.parseLong(digits);
    } catch (NumberFormatException e) {
      throw unexpected("a number");
    }
  }

  public static List<?> list(@Nullable Object reply, int leastSize) throws IOException {
    if (reply instanceof List<?> list && list.size() >= leastSize) {
      return list;
    }
    throw unexpected("a list");
  }

  /** Finds a value in a list of alternating names and values. */
  public static String field(@Nullable Object reply, String name) throws IOException {
    List<?> pairs = list(reply, 0);
    for (int i = 0; i + 1 < pairs.size(); i += 2) {
      if (text(pairs.get(i)).equals(name)) {
        return text(pairs.get(i + 1));
      }
    }
    throw unexpected(name);
  }

  /** Reads lines of the form {@code name:value}. */
  public static Map<String, String> lines(@Nullable Object reply) throws IOException {
    return text(reply)
        .lines()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (first, later) -> first));
  }

  /** A node that is announced with no host is on the host that was asked. */
  public static Address address(String host, long port, Address asked) {
    return new Address(host.isEmpty() ? asked.host() : host, (int) port);
  }

  private static IOException unexpected(String wanted) {
    return new IOException("the server's reply lacks " + wanted);
  }
}
