package dev.keystamp.internal.engine.index;

import dev.keystamp.Index;
import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.scan.Sweeper;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.IndexOps.Disown;
import dev.keystamp.internal.store.op.IndexOps.Fence;
import dev.keystamp.internal.store.op.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.cache.event.CacheEntryListenerException;

/** Removes entries by secondary key. */
public final class GroupRemovals<K, V> {
  private final Store store;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Writes<K, V> writes;
  private final FillsInFlight inFlight;
  private final Sweeper sweeper;

  public GroupRemovals(
      Store store,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Writes<K, V> writes,
      FillsInFlight inFlight,
      Sweeper sweeper) {
    this.store = store;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.writes = writes;
    this.inFlight = inFlight;
    this.sweeper = sweeper;
  }

  /**
   * Removes the entries that have this key in an index. A fence first voids the loads in flight
   * that turn out to have it. At the end near caches drop what they hold under the key, which may
   * be more than Redis still had.
   */
  public <I> long removeAll(Index<V, I> index, I key) {
    byte[] indexKey = codec.indexKey(index, key);
    inFlight.await(inFlight.allSettled());
    List<RedisAccessException> failures = new ArrayList<>();
    List<Partition> fenced = fence(indexKey, failures);
    long removed = 0;
    Pages pages = store.listedBy(indexKey, fenced);
    List<RedisAccessException> unlisted = new ArrayList<>();
    CacheEntryListenerException broken = null;
    while (!pages.finished()) {
      try {
        removed += writes.removeListed(pages.next(unlisted::add), indexKey);
      } catch (RedisAccessException e) {
        unlisted.add(e);
      } catch (CacheEntryListenerException e) {
        broken = broken == null ? e : broken;
      }
    }
    if (!unlisted.isEmpty()) {
      fenced.forEach(partition -> gateway.owe(new Fence(partition, indexKey)));
    }
    failures.addAll(unlisted);
    gateway
        .writeAll(partition -> new Disown(partition, indexKey, /* nearOnly= */ true))
        .forEach(reply -> Optional.ofNullable(reply.failure()).ifPresent(failures::add));
    failures.forEach(outages::excuseWrite);
    if (broken != null) {
      throw broken;
    }
    return removed;
  }

  /** Returns the partitions that took the fence. Each of the others is owed the group instead. */
  private List<Partition> fence(byte[] indexKey, List<RedisAccessException> failures) {
    List<Fence> fences =
        store.partitions().stream().map(partition -> new Fence(partition, indexKey)).toList();
    List<Reply> replies = gateway.write(fences);
    List<Partition> fenced = new ArrayList<>();
    for (int i = 0; i < fences.size(); i++) {
      RedisAccessException failure = replies.get(i).failure();
      if (failure == null) {
        fenced.add(fences.get(i).partition());
      } else {
        failures.add(failure);
      }
      if (replies.get(i).status() == Reply.Status.CLEARED_INSTEAD) {
        sweeper.request();
      }
    }
    return fenced;
  }
}
