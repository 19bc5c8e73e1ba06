package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.history.PartitionHistory;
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
import dev.keystamp.internal.transport.ServerIdentity;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Sends reads through {@code read.lua}. */
final class CheckedReads extends PartitionReads {
  CheckedReads(Partition partition, ClientIdentity caller, PartitionHistory history) {
    super(partition, caller, history);
  }

  @Override
  public Command command(List<Read> items, ServerIdentity server) {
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
  List<Found> results(List<Read> items, List<?> reply, Control control) {
    List<Found> results = new ArrayList<>(items.size());
    if (reply.isEmpty()) {
      items.forEach(item -> results.add(Found.missing(item.redisKey())));
      return results;
    }
    Iterator<?> values = reply.listIterator(1);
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
