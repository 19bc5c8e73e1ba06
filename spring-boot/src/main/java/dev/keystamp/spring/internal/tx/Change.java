package dev.keystamp.spring.internal.tx;

import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.NewEntry;
import java.util.List;

/** Something that is to be done to a cache. */
public sealed interface Change {
  /** The cache. */
  ManagedCache cache();

  /** Makes the change in a view of that cache. */
  void applyTo(CacheView<Object, Object> view);

  /** A change that touches the same entries and stores nothing. */
  default Change asEviction() {
    return this;
  }

  /** Replaces one entry. */
  record Put(ManagedCache cache, Object key, NewEntry<Object> entry) implements Change {
    @Override
    public void applyTo(CacheView<Object, Object> view) {
      view.put(key, entry);
    }

    @Override
    public Change asEviction() {
      return new Evict(cache, key);
    }
  }

  /** Evicts one entry. */
  record Evict(ManagedCache cache, Object key) implements Change {
    @Override
    public void applyTo(CacheView<Object, Object> view) {
      view.evict(List.of(key));
    }
  }

  /** Evicts the entries that have a tag. */
  record EvictTag(ManagedCache cache, String tag) implements Change {
    @Override
    public void applyTo(CacheView<Object, Object> view) {
      view.evictGroup(NewEntry.Group.tag(tag));
    }
  }

  /** Evicts all entries. */
  record Clear(ManagedCache cache) implements Change {
    @Override
    public void applyTo(CacheView<Object, Object> view) {
      view.clear();
    }
  }
}
