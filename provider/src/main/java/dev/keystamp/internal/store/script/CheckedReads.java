package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Envelope.Flag;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Found.State;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.transport.Command;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sends reads through {@code read.lua}. */
final class CheckedReads extends PartitionReads {
  CheckedReads(Partition partition, ClientIdentity caller) {
    super(partition, caller);
  }

  @Override
  public Command command(List<Read> items) {
    List<byte[]> keys = new ArrayList<>(items.size() + 1);
    keys.add(partition.control());
    ByteBuffer plan = ByteBuffer.allocate(4 + 9 * items.size()).putInt(caller.schema());
    for (Read item : items) {
      keys.add(item.redisKey().bytes().array());
      plan.put((byte) (wantsRecord(item) ? item.options() & ~Read.NO_VALUE : item.options()))
          .putLong(item.life());
    }
    SideKeys.ofReads(partition, items, keys);
    return new Command.Eval(Scripts.READ, keys, List.of(plan.array()));
  }

  private static boolean wantsRecord(Read read) {
    return !read.has(Read.NO_VALUE) || read.redisKey().digested();
  }

  @Override
  public List<Found> results(List<Read> items, @Nullable Object reply) {
    Iterator<?> values = ((List<?>) Objects.requireNonNull(reply)).iterator();
    List<Found> results = new ArrayList<>(items.size());
    if (!values.hasNext()) {
      items.forEach(item -> results.add(Found.missing(item.redisKey())));
      return results;
    }
    Control control = Control.parse((byte[]) values.next());
    for (Read item : items) {
      byte[] record = (byte[]) values.next();
      long life = item.has(Read.LIFE) ? (Long) values.next() : 0;
      byte[] name = item.has(Read.LOOK_UP) ? (byte[]) values.next() : null;
      if (record == null || !control.counts(record)) {
        results.add(Found.missing(item.redisKey()));
      } else {
        partition.sawValue(record.length);
        State state = (record[1] & Flag.ABSENT) == 0 ? State.LIVE : State.ABSENT;
        RedisKey redisKey = name == null ? item.redisKey() : partition.entry(name);
        Envelope envelope = wantsRecord(item) ? Envelope.parse(record) : null;
        results.add(new Found(state, redisKey, envelope, life, null));
      }
    }
    return results;
  }
}
