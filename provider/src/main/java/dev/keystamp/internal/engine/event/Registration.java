package dev.keystamp.internal.engine.event;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.entry.Closing;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.entry.Unwrapping;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.layout.Event;
import dev.keystamp.internal.store.layout.Role;
import java.util.List;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryEventFilter;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** One listener with its filter. Each delivery decodes the listener's own copies. */
final class Registration<K, V> {
  final CacheEntryListenerConfiguration<K, V> configuration;
  final Mailbox mailbox;
  private final Cache<K, V> source;
  private final EntryCodec<K, V> codec;
  private final CacheEntryListener<? super K, ? super V> listener;
  private final @Nullable CacheEntryEventFilter<? super K, ? super V> filter;

  Registration(
      CacheEntryListenerConfiguration<K, V> configuration,
      Cache<K, V> source,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Scheduler scheduler) {
    this.configuration = configuration;
    this.source = source;
    this.codec = codec;
    this.listener = configuration.getCacheEntryListenerFactory().create();
    var filters = configuration.getCacheEntryEventFilterFactory();
    this.filter = filters == null ? null : filters.create();
    this.mailbox =
        new Mailbox(source.getName(), statistics, scheduler.executor(Lane.EVENTS), this::deliver);
  }

  /** What other JVMs have to publish for it. */
  int role() {
    return Role.LISTENER
        | (configuration.isOldValueRequired() ? Role.OLD_VALUES : 0)
        | (hears(Event.EXPIRED) ? Role.EXPIRY : 0);
  }

  boolean hears(int kind) {
    return switch (kind) {
      case Event.CREATED -> listener instanceof CacheEntryCreatedListener;
      case Event.UPDATED -> listener instanceof CacheEntryUpdatedListener;
      case Event.REMOVED -> listener instanceof CacheEntryRemovedListener;
      case Event.EXPIRED -> listener instanceof CacheEntryExpiredListener;
      default -> false;
    };
  }

  /** Calls the listener. An event whose key or new value cannot be decoded here is left out. */
  @SuppressWarnings("unchecked")
  void deliver(EntryChange change) {
    K key = codec.decodeKey(change.redisKey());
    Payload stored = change.value();
    V value = codec.decode(stored);
    if (key == null || (stored != null && value == null)) {
      return;
    }
    V old = configuration.isOldValueRequired() ? codec.decode(change.old()) : null;
    EventType type = typeOf(change.kind());
    CacheEntryEvent<K, V> event =
        new EntryEvent<K, V>(source, type, key, stored == null ? old : value, old);
    if (filter != null && !filter.evaluate(event)) {
      return;
    }
    List<CacheEntryEvent<? extends K, ? extends V>> events = List.of(event);
    switch (type) {
      case CREATED -> ((CacheEntryCreatedListener<K, V>) listener).onCreated(events);
      case UPDATED -> ((CacheEntryUpdatedListener<K, V>) listener).onUpdated(events);
      case REMOVED -> ((CacheEntryRemovedListener<K, V>) listener).onRemoved(events);
      case EXPIRED -> ((CacheEntryExpiredListener<K, V>) listener).onExpired(events);
    }
  }

  private static EventType typeOf(int kind) {
    return switch (kind) {
      case Event.CREATED -> EventType.CREATED;
      case Event.UPDATED -> EventType.UPDATED;
      case Event.REMOVED -> EventType.REMOVED;
      default -> EventType.EXPIRED;
    };
  }

  void close() {
    mailbox.close();
    Closing.quietly(listener);
    Closing.quietly(filter);
  }

  @SuppressWarnings("serial")
  private static final class EntryEvent<K, V> extends CacheEntryEvent<K, V> {
    private final K key;
    private final @Nullable V value;
    private final @Nullable V old;

    EntryEvent(Cache<K, V> source, EventType type, K key, @Nullable V value, @Nullable V old) {
      super(source, type);
      this.key = key;
      this.value = value;
      this.old = old;
    }

    @Override
    public K getKey() {
      return key;
    }

    @Override
    public @Nullable V getValue() {
      return value;
    }

    @Override
    public @Nullable V getOldValue() {
      return old;
    }

    @Override
    public boolean isOldValueAvailable() {
      return old != null;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
      return Unwrapping.as(type, this);
    }
  }
}
