package dev.keystamp.cli;

import java.util.ArrayList;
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

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    add(lines, "key", key);
    add(lines, "state", state + " (" + State.valueOf(state.toUpperCase(Locale.ROOT)).meaning + ")");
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
