package dev.keystamp.internal.engine.scan;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.event.ReportedWrites;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.ClearOps.Clear;
import dev.keystamp.internal.store.op.ClearOps.Drop;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.WriteOps.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/** Invalidations, and the ways to empty a whole cache. */
public final class Removals<K, V> {

  private final CacheDefinition<K, V> definition;
  private final Store store;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Writes<K, V> writes;
  private final ReportedWrites reported;
  private final Sweeper sweeper;
  private final @Nullable SecondInvalidations second;

  public Removals(
      CacheDefinition<K, V> definition,
      Store store,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Scheduler scheduler,
      Writes<K, V> writes,
      ReportedWrites reported,
      Sweeper sweeper) {
    this.definition = definition;
    this.store = store;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.statistics = statistics;
    this.writes = writes;
    this.reported = reported;
    this.sweeper = sweeper;
    Duration delay = definition.settings().secondInvalidation();
    this.second =
        delay == null ? null : new SecondInvalidations(delay, scheduler, this::removeAgain);
  }

  private void removeAgain(List<byte[]> names) {
    reported.writeUnattended(
        names.stream()
            .map(name -> new Write(store.keyOf(name), Content.NONE, reported.wantOldValues()))
            .toList());
  }

  /** Removes entries without telling the writer and, if that is set up, once more after a delay. */
  public void invalidate(List<K> keys) {
    invalidateAgainLater(keys);
    writes.applyAll(invalidationsOf(keys));
  }

  /** The first half of {@link #invalidate}. */
  public List<Intent<K, V>> invalidationsOf(List<K> keys) {
    return keys.stream().map(key -> Intent.<K, V>remove(key).withoutWriter()).toList();
  }

  /** Its second half, which does not block. */
  public void invalidateAgainLater(List<K> keys) {
    if (second != null) {
      second.add(keys.stream().map(codec::encodeKey).toList());
    }
  }

  /** Hides every entry at once, and tells nobody. */
  public void clear() {
    try {
      newEpoch(false, () -> {});
    } finally {
      sweeper.request();
    }
  }

  /** Removes every entry. They go one by one only if a writer or a listener has to hear of each. */
  public void removeAll() {
    AtomicBoolean heard = new AtomicBoolean(definition.writeThrough() != null || reported.heard());
    if (!heard.get() && statistics.enabled()) {
      long start = statistics.start();
      try {
        long count = sweeper.clearAndCount(() -> newEpoch(true, () -> heard.set(true)), false);
        statistics.removed(count, start);
      } catch (RedisAccessException e) {
        sweeper.request();
        outages.excuseWrite(e);
      }
    } else if (!heard.get()) {
      newEpoch(true, () -> heard.set(true));
      sweeper.request();
    }
    if (heard.get()) {
      removeOneByOne();
    }
  }

  /** A listener's failure is thrown at the end, so that it leaves no entry behind. */
  private void removeOneByOne() {
    CacheEntryListenerException broken = null;
    try {
      // Only a walk that has begun waits out a failover.
      Map<Partition, Control> reachable = store.controls();
      Pages keys = store.keys(List.copyOf(reachable.keySet()));
      LiveRecords pages = new LiveRecords(keys, gateway, sweeper.patience, Read.NO_VALUE);
      while (!pages.finished()) {
        try {
          writes.applyAll(removalsOf(pages.next()));
        } catch (CacheEntryListenerException e) {
          broken = broken == null ? e : broken;
        }
      }
      // Loads in flight, near copies of evicted entries and other deploys' entries are left.
      clear();
    } catch (RedisAccessException e) {
      gateway.oweClears(store.partitions());
      if (definition.writeThrough() != null) {
        throw e;
      }
      outages.excuseWrite(e);
    }
    if (broken != null) {
      throw broken;
    }
  }

  private List<Intent<K, V>> removalsOf(List<Found> page) {
    List<Intent<K, V>> removals = new ArrayList<>(page.size());
    for (Found found : page) {
      K key = codec.decodeKey(found.redisKey());
      if (key != null) {
        removals.add(Intent.remove(key));
      }
    }
    return removals;
  }

  /** Deletes all that the cache has in Redis before it returns. */
  public void destroy() {
    sweeper.clearAndCount(() -> newEpoch(false, () -> {}), true);
    gateway.writeAll(Drop::new);
  }

  /** Returns the epochs that ended. */
  private Map<Partition, Long> newEpoch(boolean unlessHeard, Runnable ifRefused) {
    List<Partition> partitions = store.partitions();
    List<Reply> replies =
        gateway.write(
            partitions.stream().map(partition -> new Clear(partition, unlessHeard)).toList());
    Map<Partition, Long> ended = new HashMap<>();
    for (int i = 0; i < replies.size(); i++) {
      Reply reply = replies.get(i);
      outages.excuseWrite(reply.failure());
      if (reply.status() == Reply.Status.REFUSED) {
        ifRefused.run();
      }
      ended.put(partitions.get(i), reply.stamp());
    }
    return ended;
  }

  /**
   * Second invalidations that are still due come early, since nobody will be there to send them.
   */
  public void close() {
    if (second != null) {
      second.close();
    }
  }
}
