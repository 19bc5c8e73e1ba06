package dev.keystamp.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.transport.SingleCommand;
import dev.keystamp.internal.transport.Transport;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Questions to the masters that concern no cache. Each throws if Redis fails. */
public final class Servers {
  private static final int SLOTS = 16_384;

  private final Transport transport;

  public Servers(Transport transport) {
    this.transport = transport;
  }

  /** Each master's address, with one of its hash slots. */
  public SortedMap<String, Integer> masters() {
    SortedMap<String, Integer> masters = new TreeMap<>();
    for (int slot = transport.clustered() ? SLOTS - 1 : 0; slot >= 0; slot--) {
      masters.put(transport.masterOf(slot), slot);
    }
    return masters;
  }

  public void ping(int slot) {
    ask(slot, "PING");
  }

  /** The clock of a slot's master, in microseconds. */
  public long time(int slot) {
    List<?> time = (List<?>) ask(slot, "TIME").orElseThrow();
    return Long.parseLong(text(time.get(0))) * 1_000_000 + Long.parseLong(text(time.get(1)));
  }

  /** The fields of one section of {@code INFO}. */
  public Map<String, String> info(int slot, String section) {
    Map<String, String> fields = new HashMap<>();
    text(ask(slot, "INFO", section).orElseThrow())
        .lines()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> fields.put(parts[0], parts[1]));
    return fields;
  }

  /** Sends a command that may be repeated. Its words are bytes, or are sent as their text. */
  Optional<Object> ask(int slot, Object... words) {
    return Optional.ofNullable(SingleCommand.run(transport, slot, encode(words)).reply());
  }

  static List<byte[]> encode(Object... words) {
    return Arrays.stream(words)
        .map(word -> word instanceof byte[] bytes ? bytes : Bytes.of(word.toString()))
        .toList();
  }

  static String text(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }
}
