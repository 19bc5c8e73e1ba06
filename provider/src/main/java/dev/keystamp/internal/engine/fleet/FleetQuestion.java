package dev.keystamp.internal.engine.fleet;

import java.util.List;

/**
 * What all managers are asked: how their caches fare or, given keys, what they remember of them.
 *
 * @param keys the keys' texts in Redis
 */
record FleetQuestion(long id, String cache, List<String> keys) {
  static FleetQuestion parse(byte[] bytes) {
    FleetMessage in = FleetMessage.parse(bytes);
    return new FleetQuestion(
        in.number("id"), in.text("cache"), in.all("key", key -> key.text("text")));
  }

  byte[] bytes() {
    return new FleetMessage()
        .put("id", id)
        .put("cache", cache)
        .putAll("key", keys, (out, key) -> out.put("text", key))
        .bytes();
  }
}
