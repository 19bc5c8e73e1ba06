package dev.keystamp.cli;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.codec.CodecOptions;
import dev.keystamp.internal.codec.UndecodableException;
import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds out all about one key, with reads that change nothing. */
final class Inspector {
  private record Content(
      @Nullable String className, @Nullable Object tree, @Nullable String problem) {}

  private final Session session;
  private final StoredCache cache;
  private final ValueCodec codec;

  Inspector(Session session, StoredCache cache) {
    this.session = session;
    this.cache = cache;
    this.codec =
        new ValueCodec(
            new CodecOptions(
                session.loader(),
                cache.settings().allowedClasses(),
                cache.settings().compressAbove()));
  }

  /** Empty if the record has gone meanwhile. */
  Optional<Entry> inspect(RedisKey slot) {
    int hashSlot = slot.partition().hashSlot();
    byte[] key = slot.bytes().array();
    Envelope record =
        Envelope.parse((byte[]) session.redis().ask(hashSlot, "GET", key).orElse(null));
    if (record == null) {
      return Optional.empty();
    }
    State state = State.of(record, cache.store().control(slot.partition()).epoch());
    long life = (Long) session.redis().ask(hashSlot, "PTTL", key).orElseThrow();
    if (state == State.LIVE) {
      Found found = asTheApplicationReads(slot, record.schema());
      state = found.state() == Found.State.LIVE ? State.LIVE : State.EXPIRED;
      life = state == State.LIVE ? found.life() : life;
    }
    long now = microsOn(hashSlot);
    boolean dated = state != State.LEASED;
    Content content = contentOf(record);
    return Optional.of(
        new Entry(
            KeyForms.print(KeyForms.of(slot.name())),
            Units.word(state),
            record.version(),
            dated ? Instant.EPOCH.plus(record.version(), ChronoUnit.MICROS).toString() : null,
            dated ? Math.max(0, now - record.version()) / 1000 : null,
            life == Life.ETERNAL ? null : Math.max(0, life),
            record.bytes().length,
            content.className(),
            record.schema() == 0 ? null : HexFormat.of().toHexDigits(record.schema()),
            record.indexKeys().stream().map(Inspector::indexKeyOf).toList(),
            leaseOf(record.lease(), now),
            session.host().transport().masterOf(hashSlot),
            content.tree(),
            content.problem()));
  }

  private Found asTheApplicationReads(RedisKey slot, int schema) {
    Found found =
        cache
            .engineFor(schema)
            .store()
            .read(new Read(ownSlot(slot, schema), Read.LIFE | Read.NO_VALUE, Life.KEEP));
    RedisAccessException failure = found.failure();
    if (failure != null) {
      throw failure;
    }
    return found;
  }

  /** A slot carries the schema of the store that made it. */
  private RedisKey ownSlot(RedisKey slot, int schema) {
    return cache.engineFor(schema).store().keyOf(slot.name());
  }

  private long microsOn(int hashSlot) {
    List<?> time = (List<?>) session.redis().ask(hashSlot, "TIME").orElseThrow();
    return Long.parseLong(Redis.text(time.get(0))) * 1_000_000
        + Long.parseLong(Redis.text(time.get(1)));
  }

  private Content contentOf(Envelope record) {
    if (!record.hasValue()) {
      return new Content(null, null, null);
    }
    int length = record.bytes().length - record.payloadAt();
    String className = ValueCodec.describe(record.bytes(), record.payloadAt(), length);
    try {
      Object value = codec.decode(record.bytes(), record.payloadAt(), length, Object.class);
      return new Content(className, new Fields().treeOf(value), null);
    } catch (UndecodableException e) {
      boolean missing = e.reason() == UndecodableException.Reason.CLASS_MISSING;
      String advice = missing ? ". Give --class-path to see its fields." : "";
      return new Content(className, null, "not decoded: " + e.getMessage() + advice);
    }
  }

  private static Entry.IndexKey indexKeyOf(byte[] indexKey) {
    IndexName index = IndexName.of(indexKey);
    byte[] key = Arrays.copyOfRange(indexKey, index.keyPrefix().length, indexKey.length);
    return new Entry.IndexKey(index.name(), KeyForms.print(KeyForms.of(key)), index.unique());
  }

  private static Entry.@Nullable Lease leaseOf(Envelope.@Nullable Lease lease, long now) {
    if (lease == null || lease.deadline() <= now) {
      return null;
    }
    String kind =
        switch (lease.kind()) {
          case Envelope.Lease.LOCK -> "lock";
          case Envelope.Lease.HOLD -> "transaction";
          default -> "load";
        };
    return new Entry.Lease(kind, (lease.deadline() - now) / 1000);
  }
}
