package dev.keystamp.internal.engine.gateway;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.HoldOps.LastChange;
import dev.keystamp.internal.store.op.HoldOps.PutSince;
import dev.keystamp.internal.store.op.IndexOps.BeginLoadBy;
import dev.keystamp.internal.store.op.LoadOps.BeginLoad;
import dev.keystamp.internal.store.op.LoadOps.FillSince;
import dev.keystamp.internal.store.op.LockOps.Lock;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.WriteOps.Condition;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Makes a cache look empty while its {@link Gate} is shut, and leaves as much of it in Redis as it
 * can. A read misses. A load gets no lease, so it runs at once and stores nothing. A change that
 * depends on the entry removes it first.
 */
final class GatedCalls {
  private static final Reply REFUSED =
      new Reply(Reply.Status.REFUSED, 0, 0, null, Reply.Receipt.NONE, null);

  private final Gate gate;
  private final MonotonicClock clock;

  GatedCalls(Gate gate, MonotonicClock clock) {
    this.gate = gate;
    this.clock = clock;
  }

  boolean hides(Read read) {
    return gate != Gate.OPEN && !gate.serves(read.redisKey(), clock.nanos());
  }

  List<Found> read(List<Read> reads, Function<List<Read>, List<Found>> send) {
    if (gate == Gate.OPEN) {
      return send.apply(reads);
    }
    long now = clock.nanos();
    List<Read> served = reads.stream().filter(read -> gate.serves(read.redisKey(), now)).toList();
    List<Found> found = served.isEmpty() ? List.of() : send.apply(served);
    if (served.size() == reads.size()) {
      return found;
    }
    List<Found> all = new ArrayList<>(reads.size());
    int next = 0;
    for (Read read : reads) {
      boolean sent = next < served.size() && served.get(next).equals(read);
      all.add(sent ? found.get(next++) : Found.missing(read.redisKey()));
    }
    return all;
  }

  List<Reply> write(List<? extends Op> ops, Function<List<? extends Op>, List<Reply>> send) {
    if (gate == Gate.OPEN) {
      return send.apply(ops);
    }
    List<Op> sent = new ArrayList<>(ops.size());
    int[] places = new int[ops.size()];
    long now = clock.nanos();
    for (int i = 0; i < places.length; i++) {
      places[i] = add(ops.get(i), now, sent);
    }
    List<Reply> replies = sent.isEmpty() ? List.of() : send.apply(sent);
    List<Reply> theirs = new ArrayList<>(places.length);
    for (int place : places) {
      theirs.add(place < 0 ? REFUSED : replies.get(place));
    }
    return theirs;
  }

  /** Returns the operation's place among those to send, or -1 if it is refused. */
  private int add(Op op, long now, List<Op> sent) {
    if (!(op instanceof Op.OnKey onKey)) {
      sent.add(op);
      return sent.size() - 1;
    }
    RedisKey key = onKey.key();
    if (op instanceof PutSince && !gate.serves(key, now)) {
      // Like a fill, it rests on the journal, which lacks the changes that the feed still owes.
      sent.add(new PutSince(key, Content.NONE, 0, false));
      return sent.size() - 1;
    }
    boolean asks =
        op instanceof BeginLoad
            || op instanceof BeginLoadBy
            || op instanceof FillSince
            || op instanceof LastChange;
    boolean looks =
        op instanceof Lock || op instanceof WriteIf || (op instanceof Write && op.showsRecord());
    if ((asks || looks) && !gate.serves(key, now)) {
      if (asks) {
        return -1;
      }
      sent.add(removalOf(key));
    }
    int place = sent.size();
    sent.add(op);
    // The operation still runs, since it also ends a lease or replaces what was there.
    boolean stores = op instanceof Op.Changing && !op.content().body().equals(Envelope.Body.NONE);
    if (stores && !gate.keeps(key, op.content().indexKeys())) {
      sent.add(removalOf(key));
    }
    return place;
  }

  private static Op removalOf(RedisKey key) {
    return new WriteIf(key, Content.NONE, Condition.UNLOCKED, 0, false);
  }
}
