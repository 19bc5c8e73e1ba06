package dev.keystamp.near;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.Await;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;

/** A listener that notes its events as "TYPE key value old-value". It ignores expiry. */
class Ears<K, V>
    implements CacheEntryCreatedListener<K, V>,
        CacheEntryUpdatedListener<K, V>,
        CacheEntryRemovedListener<K, V> {
  private final Queue<String> heard = new ConcurrentLinkedQueue<>();
  private volatile Consumer<CacheEntryEvent<? extends K, ? extends V>> first = event -> {};

  /** The same, with expired events. */
  static final class ForExpiry<K, V> extends Ears<K, V> implements CacheEntryExpiredListener<K, V> {
    @Override
    public void onExpired(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
      note(events);
    }
  }

  /** Runs this before each event is noted. */
  Ears<K, V> first(Consumer<CacheEntryEvent<? extends K, ? extends V>> action) {
    first = action;
    return this;
  }

  CacheEntryListenerConfiguration<K, V> configuration(boolean oldValues, boolean synchronous) {
    return new MutableCacheEntryListenerConfiguration<>(() -> this, null, oldValues, synchronous);
  }

  /** Listens with old values. */
  Ears<K, V> on(Cache<K, V> cache, boolean synchronous) {
    cache.registerCacheEntryListener(configuration(true, synchronous));
    return this;
  }

  Ears<K, V> on(Cache<K, V> cache) {
    return on(cache, false);
  }

  List<String> heard() {
    return List.copyOf(heard);
  }

  List<String> await(int count) {
    Await.until(count + " events", () -> heard.size() >= count);
    return heard();
  }

  void expect(String... events) {
    assertThat(await(events.length)).isEqualTo(List.of(events));
  }

  final void note(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
    for (CacheEntryEvent<? extends K, ? extends V> event : events) {
      first.accept(event);
      heard.add(
          "%s %s %s %s"
              .formatted(
                  event.getEventType(),
                  event.getKey(),
                  event.getValue() instanceof byte[] ? "bytes" : event.getValue(),
                  event.isOldValueAvailable() ? event.getOldValue() : "-"));
    }
  }

  @Override
  public void onCreated(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
    note(events);
  }

  @Override
  public void onUpdated(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
    note(events);
  }

  @Override
  public void onRemoved(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
    note(events);
  }
}
