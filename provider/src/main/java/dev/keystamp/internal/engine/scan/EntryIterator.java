package dev.keystamp.internal.engine.scan;

import dev.keystamp.internal.engine.entry.CacheEntry;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * Walks over a cache lazily, page by page, and needs no closing. It is weakly consistent: each
 * entry comes once, with a value that it had at some moment since the walk began.
 */
public final class EntryIterator<K, V> implements Iterator<Cache.Entry<K, V>> {
  private record Upcoming<K, V>(CacheEntry<K, V> entry, Reading<V> reading) {}

  private final Store store;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Reads<K, V> reads;
  private final Writes<K, V> writes;
  private final FailoverPatience patience;
  private @Nullable LiveRecords records;
  private Iterator<Found> page = Collections.emptyIterator();
  private @Nullable Upcoming<K, V> next;
  private @Nullable RedisKey last;

  public EntryIterator(
      Store store,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Reads<K, V> reads,
      Writes<K, V> writes,
      FailoverPatience patience) {
    this.store = store;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.statistics = statistics;
    this.reads = reads;
    this.writes = writes;
    this.patience = patience;
  }

  @Override
  public boolean hasNext() {
    LiveRecords walk = records != null ? records : begin();
    records = walk;
    while (next == null && (page.hasNext() || !walk.finished())) {
      if (page.hasNext()) {
        next = decode(page.next());
      } else {
        page = walk.next().iterator();
      }
    }
    return next != null;
  }

  /** A partition that is away from the start counts as empty, if reads may miss. */
  private LiveRecords begin() {
    Map<Partition, Control> controls = store.controls(outages::excuseRead);
    List<Partition> used =
        controls.entrySet().stream()
            .filter(e -> e.getValue().used())
            .map(Map.Entry::getKey)
            .toList();
    return new LiveRecords(store.keys(used), gateway, patience, 0);
  }

  private @Nullable Upcoming<K, V> decode(Found found) {
    Reading<V> reading = reads.decode(null, found, null);
    V value = reading.value();
    K key = value == null ? null : codec.decodeKey(found.redisKey());
    return key == null || value == null
        ? null
        : new Upcoming<>(new CacheEntry<>(key, value, reading.version()), reading);
  }

  @Override
  public Cache.Entry<K, V> next() {
    long start = statistics.start();
    Upcoming<K, V> current = hasNext() ? next : null;
    if (current == null) {
      throw new NoSuchElementException();
    }
    next = null;
    last = current.reading.redisKey();
    reads.touch(List.of(current.reading));
    statistics.read(1, 0, start);
    return current.entry;
  }

  @Override
  public void remove() {
    K key = last == null ? null : codec.decodeKey(last);
    if (key == null) {
      throw new IllegalStateException("remove() needs a call of next() before it");
    }
    last = null;
    writes.apply(Intent.remove(key));
  }
}
