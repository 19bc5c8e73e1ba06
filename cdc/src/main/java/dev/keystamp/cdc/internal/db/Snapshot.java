package dev.keystamp.cdc.internal.db;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a new PostgreSQL session sees. The log has only the low 32 bits of a transaction's number,
 * so numbers are compared as they wrap around.
 *
 * @param end the first number that has not ended
 * @param running those before it that have not ended either
 */
record Snapshot(int end, Set<Integer> running) {
  /** Reads a text such as {@code 10:20:10,14}. */
  static Snapshot parse(String text) {
    List<Integer> numbers =
        Stream.of(text.split("[:,]", -1))
            .filter(each -> !each.isEmpty())
            .map(each -> (int) Long.parseUnsignedLong(each))
            .toList();
    return new Snapshot(numbers.get(1), Set.copyOf(numbers.subList(2, numbers.size())));
  }

  boolean shows(long committed) {
    return (int) committed - end < 0 && !running.contains((int) committed);
  }
}
