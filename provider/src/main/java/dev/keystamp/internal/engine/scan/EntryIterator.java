package dev.keystamp.internal.engine.scan;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.entry.CacheEntry;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * Walks over a cache lazily, and needs no closing. Keys come in pages, but each value is as it is
 * when its turn comes, so that a step never yields what a write before it has replaced.
 */
public final class EntryIterator<K, V> implements Iterator<Cache.Entry<K, V>> {
  private record Next<K, V>(CacheEntry<K, V> entry, Reading<V> reading) {}

  private final Store store;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Reads<K, V> reads;
  private final Writes<K, V> writes;
  private final ReadAhead values;

  /** SCAN may name a key twice. */
  private final Set<Bytes> seen = new HashSet<>();

  private final Deque<RedisKey> page = new ArrayDeque<>();
  private boolean pageSifted;
  private @Nullable Pages pages;
  private @Nullable Next<K, V> next;
  private @Nullable RedisKey last;

  public EntryIterator(
      Store store,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Reads<K, V> reads,
      Writes<K, V> writes,
      ReadAhead values) {
    this.store = store;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.statistics = statistics;
    this.reads = reads;
    this.writes = writes;
    this.values = values;
  }

  @Override
  public boolean hasNext() {
    Pages walk = pages != null ? pages : store.keys(partitionsInUse());
    pages = walk;
    while (next == null && !(page.isEmpty() && walk.finished())) {
      if (page.isEmpty()) {
        walk.next(outages::excuseRead).stream()
            .filter(redisKey -> seen.add(redisKey.bytes()))
            .forEach(page::add);
        pageSifted = false;
      } else {
        read(page.removeFirst());
      }
    }
    return next != null;
  }

  private List<Partition> partitionsInUse() {
    List<Partition> used = new ArrayList<>();
    for (Partition partition : store.partitions()) {
      try {
        if (store.control(partition).used()) {
          used.add(partition);
        }
      } catch (RedisAccessException e) {
        outages.excuseRead(e);
      }
    }
    return used;
  }

  private void read(RedisKey redisKey) {
    Reading<V> reading = reads.decode(null, values.read(redisKey, page), null);
    V value = reading.value();
    K key = value == null ? null : codec.decodeKey(reading.redisKey());
    if (key != null && value != null) {
      next = new Next<>(new CacheEntry<>(key, value, reading.version()), reading);
    } else if (!pageSifted) {
      sift();
    }
  }

  /** Where one key is dead, as after a clear, many are; one call finds them. */
  private void sift() {
    pageSifted = true;
    List<Read> checks =
        page.stream().map(redisKey -> new Read(redisKey, Read.NO_VALUE, Life.KEEP)).toList();
    page.clear();
    for (Found found : gateway.read(checks)) {
      if (found.state() != Found.State.MISSING) {
        page.add(found.redisKey());
      }
    }
  }

  @Override
  public Cache.Entry<K, V> next() {
    long start = statistics.start();
    Next<K, V> current = hasNext() ? next : null;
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
