package dev.keystamp.cli;

import dev.keystamp.spi.inspect.EntryState;
import dev.keystamp.spi.inspect.StoredEntry;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * All that {@code show} tells of one key. The components are the fields of its JSON.
 *
 * @param ttlMillis null if it never expires
 * @param value a tree of maps, lists and simple values, if it could be decoded
 * @param valueProblem why it could not
 */
record Entry(
    String key,
    String state,
    long version,
    @Nullable String written,
    @Nullable Long ageMillis,
    @Nullable Long ttlMillis,
    int bytes,
    @Nullable String className,
    @Nullable String schemaHash,
    List<IndexKey> indexKeys,
    @Nullable Lease lease,
    String node,
    @Nullable Object value,
    @Nullable String valueProblem) {

  record IndexKey(String index, String key, boolean unique) {}

  record Lease(String kind, long millisLeft) {}

  static Entry of(StoredEntry stored) {
    boolean dated = stored.state() != EntryState.LEASED;
    StoredEntry.Content content = stored.content();
    StoredEntry.Lease lease = stored.lease();
    Duration life = stored.lifeLeft();
    return new Entry(
        KeyForms.print(stored.key()),
        Units.word(stored.state()),
        stored.version(),
        dated ? stored.written().toString() : null,
        dated ? stored.age().toMillis() : null,
        life == null ? null : life.toMillis(),
        stored.bytes(),
        content == null ? null : content.className(),
        stored.schemaHash() == 0 ? null : HexFormat.of().toHexDigits(stored.schemaHash()),
        stored.indexKeys().stream()
            .map(each -> new IndexKey(each.index(), KeyForms.print(each.key()), each.unique()))
            .toList(),
        lease == null ? null : new Lease(Units.word(lease.holder()), lease.left().toMillis()),
        stored.node(),
        content instanceof StoredEntry.Decoded decoded
            ? new Fields().treeOf(decoded.value())
            : null,
        content instanceof StoredEntry.NotDecoded refused ? problemOf(refused) : null);
  }

  private static String problemOf(StoredEntry.NotDecoded refused) {
    boolean missing = refused.cause() == Undecodable.CLASS_MISSING;
    return "not decoded: "
        + refused.message()
        + (missing ? ". Give --class-path to see its fields." : "");
  }

  private String meaning() {
    return switch (EntryState.valueOf(state.toUpperCase(Locale.ROOT))) {
      case MISSING -> "no entry";
      case LIVE -> "served to readers";
      case EXPIRED -> "not served: its life is over, or Redis evicted one of its index keys";
      case ABSENT -> "a loader found no row, and that is remembered";
      case LEASED -> "no value, only a lease";
      case REMOVED -> "no value, only the source's version of a removal";
      case CLEARED -> "not served: the cache was cleared since, and it will be deleted";
    };
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    add(lines, "key", key);
    add(lines, "state", state + " (" + meaning() + ")");
    if (ageMillis != null) {
      add(lines, "version", version);
      add(lines, "age", Units.millis(ageMillis) + " (written " + written + ")");
    }
    add(lines, "ttl", ttlMillis == null ? "none" : Units.millis(ttlMillis));
    add(lines, "size", Units.bytes(bytes));
    add(lines, "class", className);
    add(lines, "schema", schemaHash);
    indexKeys.forEach(each -> add(lines, "index", each.index() + " = " + each.key()));
    add(
        lines,
        "lease",
        lease == null ? "none" : lease.kind() + ", " + Units.millis(lease.millisLeft()) + " left");
    add(lines, "node", node);
    add(lines, "value", valueProblem);
    List<String> tree = value == null ? List.of() : Terminal.indented(value);
    for (int i = 0; i < tree.size(); i++) {
      add(lines, i == 0 ? "value" : "", tree.get(i));
    }
    return lines;
  }

  private static void add(List<String> lines, String label, @Nullable Object content) {
    if (content != null) {
      lines.add("%-8s %s".formatted(label, content));
    }
  }
}
