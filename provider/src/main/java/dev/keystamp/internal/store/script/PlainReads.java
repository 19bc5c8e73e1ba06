package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.history.PartitionHistory;
import dev.keystamp.internal.store.layout.Bytes;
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
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads entries together with their control record, in one MGET and with no Lua. */
final class PlainReads extends PartitionReads {
  private static final byte[] MGET = Bytes.of("MGET");

  PlainReads(Partition partition, ClientIdentity caller, PartitionHistory history) {
    super(partition, caller, history);
  }

  @Override
  public Command command(List<Read> items, ServerIdentity server) {
    List<byte[]> words = new ArrayList<>(items.size() + 2);
    words.add(MGET);
    words.add(partition.control());
    for (Read item : items) {
      words.add(item.redisKey().bytes().array());
    }
    return new Command.Plain(words);
  }

  @Override
  List<Found> results(List<Read> items, List<?> records, Control control) {
    List<Found> results = new ArrayList<>(items.size());
    for (int i = 0; i < items.size(); i++) {
      results.add(judge(items.get(i), Envelope.parse((byte[]) records.get(i + 1)), control));
    }
    return results;
  }

  private Found judge(Read read, @Nullable Envelope envelope, Control control) {
    RedisKey redisKey = read.redisKey();
    if (envelope == null || !control.counts(envelope.bytes())) {
      return Found.missing(redisKey);
    }
    partition.sawValue(envelope.bytes().length);
    if (envelope.has(Flag.ABSENT)) {
      return new Found(State.ABSENT, redisKey, envelope, 0, null);
    }
    if (!envelope.hasValue() || envelope.schema() != caller.schema()) {
      return Found.missing(redisKey);
    }
    int unchecked = envelope.indexKeys().size() - (read.has(Read.LISTED) ? 1 : 0);
    State state = unchecked > 0 || envelope.has(Flag.GRACED) ? State.UNCHECKED : State.LIVE;
    return new Found(state, redisKey, envelope, 0, null);
  }
}
