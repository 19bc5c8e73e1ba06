package dev.keystamp.internal.inspect;

import dev.keystamp.internal.codec.UndecodableException;
import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.store.RecordInspector.InspectedRecord;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Spelling;
import dev.keystamp.spi.inspect.StoredEntry;
import dev.keystamp.spi.inspect.StoredEntry.Content;
import dev.keystamp.spi.inspect.StoredEntry.Holder;
import dev.keystamp.spi.inspect.StoredKey;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns records into what the SPI shows of them. */
final class StoredEntries {
  private StoredEntries() {}

  static StoredEntry of(
      StoredKey key, InspectedRecord glimpse, Envelope record, String node, ValueCodec codec) {
    return new StoredEntry(
        key,
        glimpse.state(),
        record.version(),
        instantOf(record.version()),
        Duration.of(Math.max(0, glimpse.now() - record.version()), ChronoUnit.MICROS),
        glimpse.life() == Life.ETERNAL ? null : Duration.ofMillis(glimpse.life()),
        record.bytes().length,
        record.schema(),
        record.indexKeys().stream().map(StoredEntries::indexKeyOf).toList(),
        leaseOf(record.lease(), glimpse.now()),
        node,
        record.hasValue() ? contentOf(record, codec) : null);
  }

  static Instant instantOf(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  static String classNameOf(Envelope record) {
    return ValueCodec.describe(record.bytes(), record.payloadAt(), payloadLength(record));
  }

  private static int payloadLength(Envelope record) {
    return record.bytes().length - record.payloadAt();
  }

  private static Content contentOf(Envelope record, ValueCodec codec) {
    try {
      return new StoredEntry.Decoded(
          classNameOf(record),
          codec.decode(record.bytes(), record.payloadAt(), payloadLength(record), Object.class));
    } catch (UndecodableException e) {
      return new StoredEntry.NotDecoded(
          classNameOf(record),
          Undecodable.valueOf(e.reason().name()),
          String.valueOf(e.getMessage()));
    }
  }

  private static StoredEntry.IndexKey indexKeyOf(byte[] indexKey) {
    IndexName index = IndexName.of(indexKey);
    byte[] key = Arrays.copyOfRange(indexKey, index.keyPrefix().length, indexKey.length);
    return new StoredEntry.IndexKey(
        index.name(), StoredCache.keyIn(Spelling.shown(key)), index.unique());
  }

  private static StoredEntry.@Nullable Lease leaseOf(Envelope.@Nullable Lease lease, long now) {
    if (lease == null || lease.deadline() <= now) {
      return null;
    }
    Holder holder =
        switch (lease.kind()) {
          case Envelope.Lease.LOCK -> Holder.LOCK;
          case Envelope.Lease.HOLD -> Holder.TRANSACTION;
          default -> Holder.LOAD;
        };
    return new StoredEntry.Lease(holder, Duration.of(lease.deadline() - now, ChronoUnit.MICROS));
  }
}
