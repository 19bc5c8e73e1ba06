package dev.keystamp.examples.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.store.SingleCommand;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.Transports;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The raw keys under one prefix, on any topology. Closing deletes them. */
final class OwnKeys implements AutoCloseable {
  private static final int SLOTS = 16_384;
  private static final int SHOWN_BYTES = 120;

  private final String prefix;
  private final Transport transport;

  /** Fails if Redis cannot be reached, before anything has been written. */
  OwnKeys(String prefix) {
    this.prefix = prefix;
    ClassLoader loader = OwnKeys.class.getClassLoader();
    transport =
        Transports.open(Settings.load(Settings.DEFAULT_URI, loader, new Properties()).connection());
    transport.clustered();
  }

  /** Two lines a key: its name, then its life and contents. */
  List<String> describe() {
    return keys().stream()
        .flatMap(key -> Stream.of(printable(key.getBytes(UTF_8)), "    " + contentsOf(key)))
        .toList();
  }

  private String contentsOf(String key) {
    long seconds = (Long) ask(key, "TTL", key);
    String life = seconds < 0 ? "no TTL" : "TTL " + seconds + " s";
    if (text(ask(key, "TYPE", key)).equals("zset")) {
      List<?> members = (List<?>) ask(key, "ZRANGE", key, "0", "-1");
      return life + ", lists " + members.stream().map(name -> printable((byte[]) name)).toList();
    }
    byte[] value = (byte[]) ask(key, "GETRANGE", key, "0", String.valueOf(SHOWN_BYTES - 1));
    return life + ", " + ask(key, "STRLEN", key) + " bytes: " + printable(value);
  }

  /** Shows each byte that is not printable ASCII as a dot. */
  private static String printable(byte[] bytes) {
    return new String(bytes, ISO_8859_1).replaceAll("[^ -~]", ".");
  }

  private SortedSet<String> keys() {
    Map<String, Integer> slotByMaster = new HashMap<>();
    for (int slot = 0; slot < SLOTS; slot++) {
      slotByMaster.putIfAbsent(transport.masterOf(slot), slot);
    }
    String pattern = Layout.quoteGlob(Layout.rootOf(prefix)) + "*";
    SortedSet<String> keys = new TreeSet<>();
    for (int slot : slotByMaster.values()) {
      String cursor = "0";
      do {
        List<?> page = (List<?>) ask(slot, "SCAN", cursor, "MATCH", pattern, "COUNT", "1000");
        cursor = text(page.get(0));
        ((List<?>) page.get(1)).forEach(key -> keys.add(text(key)));
      } while (!cursor.equals("0"));
    }
    return keys;
  }

  private Object ask(String key, String... words) {
    return ask(Transport.slotOf(key.getBytes(UTF_8)), words);
  }

  private Object ask(int slot, String... words) {
    List<byte[]> command = Stream.of(words).map(word -> word.getBytes(UTF_8)).toList();
    return transport.call(new SingleCommand(slot), command).orElseThrow();
  }

  private static String text(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }

  @Override
  public void close() {
    try (transport) {
      keys().forEach(key -> ask(key, "UNLINK", key));
    }
  }
}
