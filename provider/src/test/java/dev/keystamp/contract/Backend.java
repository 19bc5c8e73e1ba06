package dev.keystamp.contract;

import dev.keystamp.KeystampConfiguration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;

/** A loader, writer and listener that notes its calls. */
class Backend
    implements CacheLoader<Long, User>,
        CacheWriter<Long, User>,
        CacheEntryCreatedListener<Long, User>,
        CacheEntryUpdatedListener<Long, User>,
        CacheEntryRemovedListener<Long, User> {
  /** The revision of every row that it loads. */
  static final int LOADED = 3;

  final List<String> calls = Collections.synchronizedList(new ArrayList<>());

  /** Other clients' events come on other threads, and are not noted. */
  private final Thread owner = Thread.currentThread();

  KeystampConfiguration<Long, User> reading(KeystampConfiguration<Long, User> configuration) {
    return configuration.setCacheLoaderFactory(() -> this).setReadThrough(true);
  }

  KeystampConfiguration<Long, User> writing(KeystampConfiguration<Long, User> configuration) {
    return configuration.setCacheWriterFactory(() -> this).setWriteThrough(true);
  }

  KeystampConfiguration<Long, User> listening(KeystampConfiguration<Long, User> configuration) {
    return configuration.addCacheEntryListenerConfiguration(
        new MutableCacheEntryListenerConfiguration<>(() -> this, null, true, true));
  }

  @Override
  public User load(Long id) {
    calls.add("load");
    return User.of(id, LOADED);
  }

  @Override
  public Map<Long, User> loadAll(Iterable<? extends Long> ids) {
    Map<Long, User> rows = new HashMap<>();
    ids.forEach(id -> rows.put(id, load(id)));
    return rows;
  }

  @Override
  public void write(Cache.Entry<? extends Long, ? extends User> entry) {
    calls.add("write " + entry.getValue().revision());
  }

  @Override
  public void writeAll(Collection<Cache.Entry<? extends Long, ? extends User>> entries) {
    entries.forEach(this::write);
    entries.clear();
  }

  @Override
  public void delete(Object id) {
    calls.add("delete");
  }

  @Override
  public void deleteAll(Collection<?> ids) {
    ids.forEach(this::delete);
    ids.clear();
  }

  @Override
  public void onCreated(Iterable<CacheEntryEvent<? extends Long, ? extends User>> events) {
    note(events);
  }

  @Override
  public void onUpdated(Iterable<CacheEntryEvent<? extends Long, ? extends User>> events) {
    note(events);
  }

  @Override
  public void onRemoved(Iterable<CacheEntryEvent<? extends Long, ? extends User>> events) {
    note(events);
  }

  private void note(Iterable<CacheEntryEvent<? extends Long, ? extends User>> events) {
    for (CacheEntryEvent<? extends Long, ? extends User> event : events) {
      if (Thread.currentThread() == owner) {
        calls.add(describe(event.getEventType().name(), event.getValue(), event.getOldValue()));
      }
    }
  }

  static String describe(String event, User value, User old) {
    return event + " " + value + " over " + old;
  }
}
