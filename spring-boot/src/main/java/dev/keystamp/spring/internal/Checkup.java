package dev.keystamp.spring.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.internal.jcache.RedisCacheManager;
import dev.keystamp.internal.store.SingleCommand;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.TransportException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Whether every master answers, in words that both lines of Boot take.
 *
 * @param status a health status's code
 */
record Checkup(String status, Map<String, Object> details) {
  private static final int SLOTS = 16_384;
  private static final List<byte[]> PING = List.of("PING".getBytes(US_ASCII));

  static Checkup of(KeystampCacheManager manager) {
    Transport transport = manager.unwrap(RedisCacheManager.class).host().transport();
    try {
      int slots = transport.clustered() ? SLOTS : 1;
      Map<String, Integer> masters = new TreeMap<>();
      for (int slot = 0; slot < slots; slot++) {
        masters.putIfAbsent(transport.masterOf(slot), slot);
      }
      masters.values().forEach(slot -> transport.call(new SingleCommand(slot), PING));
      return new Checkup("UP", Map.of("masters", List.copyOf(masters.keySet())));
    } catch (TransportException e) {
      return new Checkup("DOWN", Map.of("error", String.valueOf(e.getMessage())));
    }
  }
}
