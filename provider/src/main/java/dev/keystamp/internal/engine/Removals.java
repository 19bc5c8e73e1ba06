package dev.keystamp.internal.engine;

import dev.keystamp.internal.store.Found;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Read;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Wire.Life;
import dev.keystamp.internal.transport.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.event.CacheEntryListenerException;

/** Invalidations, and the ways to empty a whole cache. */
public final class Removals<K, V> {
  private final Parts<K, V> parts;
  private final Writes<K, V> writes;
  private final Listeners<K, V> listeners;
  private final Sweeper sweeper;
  private final Set<Runnable> secondInvalidations = ConcurrentHashMap.newKeySet();

  Removals(Parts<K, V> parts, Writes<K, V> writes, Listeners<K, V> listeners, Sweeper sweeper) {
    this.parts = parts;
    this.writes = writes;
    this.listeners = listeners;
    this.sweeper = sweeper;
  }

  /** Removes entries without telling the writer and, if that is set up, once more after a delay. */
  public void invalidate(List<K> keys) {
    Duration delay = parts.settings().secondInvalidation();
    if (delay != null) {
      List<byte[]> names = keys.stream().map(parts.coder()::encodeKey).toList();
      Runnable again =
          () ->
              parts
                  .gateway()
                  .write(
                      names.stream()
                          .map(name -> new Op(Kind.WRITE, parts.store().slotOf(name)))
                          .toList());
      secondInvalidations.add(again);
      var unused = parts.workers().after(delay, () -> runOnce(again));
    }
    writes.applyAll(keys.stream().map(key -> Intent.<K, V>remove(key).withoutWriter()).toList());
  }

  private void runOnce(Runnable secondInvalidation) {
    if (secondInvalidations.remove(secondInvalidation)) {
      secondInvalidation.run();
    }
  }

  /** Hides every entry at once, and tells nobody. */
  public void clear() {
    try {
      newEpoch(Kind.CLEAR, () -> {});
    } finally {
      sweeper.request();
    }
  }

  /** Removes every entry. They go one by one only if a writer or a listener has to hear of each. */
  public void removeAll() {
    AtomicBoolean heard =
        new AtomicBoolean(parts.definition().writeThrough() != null || listeners.any());
    if (!heard.get() && parts.statistics().enabled()) {
      long start = parts.statistics().start();
      try {
        long count =
            sweeper.clearAndCount(() -> newEpoch(Kind.CLEAR_UNHEARD, () -> heard.set(true)), false);
        parts.statistics().removed(count, start);
      } catch (TransportException e) {
        sweeper.request();
        parts.gateway().excuseWrite(e);
      }
    } else if (!heard.get()) {
      newEpoch(Kind.CLEAR_UNHEARD, () -> heard.set(true));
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
      Pages pages = parts.store().keys(parts.store().partitions());
      while (!pages.finished()) {
        try {
          writes.applyAll(removalsOf(pages.next()));
        } catch (CacheEntryListenerException e) {
          broken = broken == null ? e : broken;
        }
      }
      // Loads in flight, near copies of evicted entries and other deploys' entries are left.
      clear();
    } catch (TransportException e) {
      parts.gateway().oweClears(parts.store().partitions());
      if (parts.definition().writeThrough() != null) {
        throw e;
      }
      parts.gateway().excuseWrite(e);
    }
    if (broken != null) {
      throw broken;
    }
  }

  private List<Intent<K, V>> removalsOf(List<Slot> page) {
    List<Read> checks =
        page.stream().map(slot -> new Read(slot, Read.NO_VALUE, Life.KEEP)).toList();
    List<Intent<K, V>> removals = new ArrayList<>(checks.size());
    for (Found found : parts.gateway().read(checks)) {
      TransportException failure = found.failure();
      if (failure != null) {
        throw failure;
      }
      K key = found.state() == Found.State.LIVE ? parts.coder().decodeKey(found.slot()) : null;
      if (key != null) {
        removals.add(Intent.remove(key));
      }
    }
    return removals;
  }

  /** Deletes all that the cache has in Redis before it returns. */
  public void destroy() {
    sweeper.clearAndCount(() -> newEpoch(Kind.CLEAR, () -> {}), true);
    parts.gateway().writeAll(partition -> new Op(Kind.DROP, partition));
  }

  /** Returns the epochs that ended. */
  private Map<Partition, Long> newEpoch(Kind kind, Runnable ifRefused) {
    List<Partition> partitions = parts.store().partitions();
    List<Reply> replies =
        parts
            .gateway()
            .write(partitions.stream().map(partition -> new Op(kind, partition)).toList());
    Map<Partition, Long> ended = new HashMap<>();
    for (int i = 0; i < replies.size(); i++) {
      Reply reply = replies.get(i);
      parts.gateway().excuseWrite(reply.failure());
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
  void close() {
    secondInvalidations.forEach(this::runOnce);
  }
}
