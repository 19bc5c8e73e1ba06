package dev.keystamp.cli;

import dev.keystamp.Index;
import dev.keystamp.cli.StoredCache.Glimpse;
import dev.keystamp.internal.codec.KeyText;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.IndexName;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** An index of a cache, as the control records describe it. */
record StoredIndex(StoredCache cache, IndexName name) {

  /**
   * The indexes of this name; a rolling deploy can leave several kinds. Removing by an index that
   * the entries lack clears the cache, so an unknown name fails here, unless the cache is empty.
   */
  static List<StoredIndex> named(StoredCache cache, List<Control> controls, String name) {
    List<IndexName> known =
        controls.stream().flatMap(control -> control.indexes().stream()).distinct().toList();
    List<StoredIndex> found =
        known.stream()
            .filter(index -> index.name().equals(name))
            .map(index -> new StoredIndex(cache, index))
            .toList();
    if (!found.isEmpty()) {
      return found;
    }
    if (controls.stream().noneMatch(Control::used) && !name.isEmpty()) {
      return List.of(new StoredIndex(cache, new IndexName(name, false, false)));
    }
    throw new Failure(
        Exit.MISUSE,
        "Cache '%s' has no index '%s' that all its entries were written with. It has: %s"
            .formatted(
                cache.name(), name, new TreeSet<>(known.stream().map(IndexName::name).toList())));
  }

  /** The index without its function, which removals do not need. */
  Index<Object, Object> index() {
    Index<Object, Object> index =
        name.unique()
            ? Index.<Object, Object>unique(name.name(), value -> null)
            : Index.<Object, Object>nonUnique(name.name(), value -> null);
    return name.ignoresCase() ? index.ignoringCase() : index;
  }

  KeyForms.Readings read(String typed, KeyForms.Type type) {
    return KeyForms.read(typed, type, index()::normalize);
  }

  /** Up to this many of the entries under an index key. */
  List<Glimpse> entries(KeyText key, long limit) {
    List<Glimpse> found = new ArrayList<>();
    Pages pages = cache.store().listedBy(Bytes.join(name.keyPrefix(), KeyForms.bytes(key)));
    while (!pages.finished() && found.size() < limit) {
      found.addAll(cache.nextLive(pages));
    }
    return found.stream().limit(limit).toList();
  }

  KeyForms.Choice choose(KeyForms.Readings readings) {
    return readings.choose(key -> !entries(key, 1).isEmpty());
  }
}
