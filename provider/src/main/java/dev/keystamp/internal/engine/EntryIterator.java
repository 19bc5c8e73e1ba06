package dev.keystamp.internal.engine;

import dev.keystamp.internal.store.Bytes;
import dev.keystamp.internal.store.Found;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Read;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Wire.Life;
import dev.keystamp.internal.transport.TransportException;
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
final class EntryIterator<K, V> implements Iterator<Cache.Entry<K, V>> {
  private record Next<K, V>(CacheEntry<K, V> entry, Reading<V> reading) {}

  private final Parts<K, V> parts;
  private final Reads<K, V> reads;
  private final Writes<K, V> writes;
  private final ReadAhead values;

  /** SCAN may name a key twice. */
  private final Set<Bytes> seen = new HashSet<>();

  private final Deque<Slot> page = new ArrayDeque<>();
  private boolean pageSifted;
  private @Nullable Pages pages;
  private @Nullable Next<K, V> next;
  private @Nullable Slot last;

  EntryIterator(Parts<K, V> parts, Reads<K, V> reads, Writes<K, V> writes, ReadAhead values) {
    this.parts = parts;
    this.reads = reads;
    this.writes = writes;
    this.values = values;
  }

  @Override
  public boolean hasNext() {
    Pages walk = pages != null ? pages : parts.store().keys(partitionsInUse());
    pages = walk;
    while (next == null && !(page.isEmpty() && walk.finished())) {
      if (page.isEmpty()) {
        walk.next(parts.gateway()::excuseRead).stream()
            .filter(slot -> seen.add(slot.key()))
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
    for (Partition partition : parts.store().partitions()) {
      try {
        if (parts.store().control(partition).used()) {
          used.add(partition);
        }
      } catch (TransportException e) {
        parts.gateway().excuseRead(e);
      }
    }
    return used;
  }

  private void read(Slot slot) {
    Reading<V> reading = reads.decode(null, values.read(slot, page), null);
    V value = reading.value();
    K key = value == null ? null : parts.coder().decodeKey(slot);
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
        page.stream().map(slot -> new Read(slot, Read.NO_VALUE, Life.KEEP)).toList();
    page.clear();
    for (Found found : parts.gateway().read(checks)) {
      if (found.state() != Found.State.MISSING) {
        page.add(found.slot());
      }
    }
  }

  @Override
  public Cache.Entry<K, V> next() {
    long start = parts.statistics().start();
    Next<K, V> current = hasNext() ? next : null;
    if (current == null) {
      throw new NoSuchElementException();
    }
    next = null;
    last = current.reading.slot();
    reads.touch(List.of(current.reading));
    parts.statistics().read(1, 0, start);
    return current.entry;
  }

  @Override
  public void remove() {
    K key = last == null ? null : parts.coder().decodeKey(last);
    if (key == null) {
      throw new IllegalStateException("remove() needs a call of next() before it");
    }
    last = null;
    writes.apply(Intent.remove(key));
  }
}
