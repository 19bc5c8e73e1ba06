package dev.keystamp.internal.engine.event;

import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Event;
import dev.keystamp.internal.store.layout.RedisKey;

/** Changes that belong to no cache. No two are equal. */
final class Changes {
  private Changes() {}

  static Bytes key(String name) {
    return new Bytes(Bytes.of(name));
  }

  static EntryChange of(String key) {
    return of(key, new byte[0]);
  }

  static EntryChange of(String key, byte[] value) {
    return new EntryChange(
        Event.UPDATED, new RedisKey(null, key(key)), new Payload(value, 0), null);
  }
}
