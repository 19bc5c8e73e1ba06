package dev.keystamp.internal.inspect;

import dev.keystamp.Index;
import dev.keystamp.internal.codec.KeyText;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.RecordInspector.InspectedRecord;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.spi.inspect.InspectedIndex;
import dev.keystamp.spi.inspect.StoredKey;
import java.util.ArrayList;
import java.util.List;

/** An index of a cache, as the control records describe it. */
record StoredIndex(StoredCache cache, IndexName stored) implements InspectedIndex {
  @Override
  public String name() {
    return stored.name();
  }

  @Override
  public StoredKey keyOf(Object indexKey) {
    return cache.keyOf(indexKey instanceof StoredKey ? indexKey : index().normalize(indexKey));
  }

  @Override
  public List<StoredKey> entries(StoredKey indexKey, long limit) {
    return listed(indexKey, limit).stream().map(entry -> StoredCache.keyIn(entry.key())).toList();
  }

  @Override
  public long partitionsWithoutIt() {
    return cache.controls().stream()
        .filter(control -> control.used() && !control.indexes().contains(stored))
        .count();
  }

  @Override
  public long removeAll(StoredKey indexKey) {
    int schema = listed(indexKey, 1).stream().mapToInt(InspectedRecord::schema).findAny().orElse(0);
    return cache.engineFor(schema).groups().removeAll(index(), new KeyText(indexKey.text()));
  }

  private List<InspectedRecord> listed(StoredKey indexKey, long limit) {
    List<InspectedRecord> found = new ArrayList<>();
    Store store = cache.store();
    Pages pages = store.listedBy(store.indexKeyOf(stored.keyPrefix(), cache.encode(indexKey)));
    while (!pages.finished() && found.size() < limit) {
      found.addAll(cache.live(pages.next()));
    }
    return found.stream().limit(limit).toList();
  }

  /** The index without its function, which removals do not need. */
  private Index<Object, Object> index() {
    Index<Object, Object> index =
        stored.unique()
            ? Index.<Object, Object>unique(stored.name(), value -> null)
            : Index.<Object, Object>nonUnique(stored.name(), value -> null);
    return stored.ignoresCase() ? index.ignoringCase() : index;
  }
}
