package dev.keystamp.internal.engine.tx;

import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.load.Fills;
import dev.keystamp.internal.engine.load.ServerTimes;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.HoldOps.LastChange;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.TouchOps.Ping;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * Tells when keys last changed. The journal knows, and its answer is stored under the key itself
 * until the next change, so that asking again is an ordinary read.
 */
public final class LastChanges<K, V> {
  private final Store store;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final ServerTimes times;
  private final Reads<K, V> reads;
  private final Fills<K, V> fills;

  public LastChanges(
      Store store,
      Gateway gateway,
      OutagePolicy outages,
      ServerTimes times,
      Reads<K, V> reads,
      Fills<K, V> fills) {
    this.store = store;
    this.gateway = gateway;
    this.outages = outages;
    this.times = times;
    this.reads = reads;
    this.fills = fills;
  }

  /** Starts the journal and reads the servers' clocks. */
  void keepJournal() {
    store.partitions().forEach(Partition::keepJournal);
    for (Reply reply : gateway.writeAll(Ping::new)) {
      if (reply.failure() instanceof RedisSetupException wrong) {
        throw wrong;
      }
    }
  }

  long timeAt(long nanos) {
    return times.at(store.partitions().get(0), nanos);
  }

  List<OptionalLong> of(List<K> keys) {
    List<Reading<V>> readings = reads.getAll(keys);
    List<OptionalLong> changedAt = new ArrayList<>(keys.size());
    List<Integer> unknown = new ArrayList<>(0);
    for (Reading<V> reading : readings) {
      if (!(reading.value() instanceof Long) && reading.result() != Reading.Result.AWAY) {
        reading.redisKey().partition().keepJournal();
        unknown.add(changedAt.size());
      }
      changedAt.add(
          reading.value() instanceof Long time ? OptionalLong.of(time) : OptionalLong.empty());
    }
    List<Reply> replies =
        gateway.write(
            unknown.stream().map(i -> new LastChange(readings.get(i).redisKey())).toList());
    for (int n = 0; n < replies.size(); n++) {
      int i = unknown.get(n);
      changedAt.set(i, remember(keys.get(i), readings.get(i).redisKey(), replies.get(n)));
    }
    return changedAt;
  }

  @SuppressWarnings("unchecked") // Such a cache holds nothing else.
  private OptionalLong remember(K key, RedisKey redisKey, Reply reply) {
    outages.excuseRead(reply.failure());
    // A time to come is the deadline of a hold that Redis has lost, or that it cannot rule out.
    if (!reply.applied() || reply.stamp() > reply.receipt().now()) {
      return OptionalLong.empty();
    }
    fills.fillSince(key, redisKey, (V) Long.valueOf(reply.stamp()), reply.stamp() + 1, false);
    return OptionalLong.of(reply.stamp());
  }
}
