package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.SingleCommand;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Transport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Sends the read-only commands that the library has no use for. */
final class Redis {
  private static final int SLOTS = 16_384;
  private static final int CALLS_AT_ONCE = 512;

  /** Stands for the key among a command's words. */
  static final Object KEY = new Object();

  private final Transport transport;

  Redis(Transport transport) {
    this.transport = transport;
  }

  /** Each master's address, with one of its slots. */
  Map<String, Integer> masters() {
    Map<String, Integer> masters = new TreeMap<>();
    for (int slot = transport.clustered() ? SLOTS - 1 : 0; slot >= 0; slot--) {
      masters.put(transport.masterOf(slot), slot);
    }
    return masters;
  }

  /** Words are bytes or text. */
  Optional<Object> ask(int slot, Object... words) {
    return transport.call(new SingleCommand(slot), encode(words, new byte[0]));
  }

  /** Sends one command for each key, pipelined. A key of an unsuitable type gives no reply. */
  List<Optional<Object>> askEach(List<byte[]> keys, Object... words) {
    List<Optional<Object>> replies = new ArrayList<>(keys.size());
    for (int from = 0; from < keys.size(); from += CALLS_AT_ONCE) {
      List<Call<List<byte[]>, Optional<Object>>> calls = new ArrayList<>();
      for (byte[] key : keys.subList(from, Math.min(keys.size(), from + CALLS_AT_ONCE))) {
        calls.add(new Call<>(new SingleCommand(Transport.slotOf(key)), encode(words, key)));
      }
      transport.run(calls);
      for (Call<List<byte[]>, Optional<Object>> call : calls) {
        RedisAccessException failure = call.failure();
        if (failure != null && !String.valueOf(failure.getMessage()).contains("WRONGTYPE")) {
          throw failure;
        }
        replies.add(failure == null ? call.result() : Optional.empty());
      }
    }
    return replies;
  }

  /** The fields of one section of INFO. */
  Map<String, String> info(int slot, String section) {
    Map<String, String> fields = new HashMap<>();
    text(ask(slot, "INFO", section).orElseThrow())
        .lines()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> fields.put(parts[0], parts[1]));
    return fields;
  }

  static String text(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }

  private static List<byte[]> encode(Object[] words, byte[] key) {
    return Arrays.stream(words)
        .map(word -> word == KEY ? key : word)
        .map(word -> word instanceof byte[] bytes ? bytes : word.toString().getBytes(UTF_8))
        .toList();
  }
}
