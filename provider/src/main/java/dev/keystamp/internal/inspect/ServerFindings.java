package dev.keystamp.internal.inspect;

import dev.keystamp.spi.inspect.Finding;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges what one master says of itself. */
final class ServerFindings {
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.");
  private static final double SLOW_MILLIS = 5;
  private static final String USE_LRU = "Set maxmemory-policy to allkeys-lru or allkeys-lfu.";
  private static final String RESTARTS =
      "A restart empties every cache that does not have after-failover=keep.";

  private ServerFindings() {}

  static Finding version(Map<String, String> server) {
    String redis = server.getOrDefault("redis_version", "of an unknown version");
    String valkey = server.get("valkey_version");
    String name = valkey == null ? "Redis " + redis : "Valkey " + valkey;
    Matcher number = VERSION.matcher(redis);
    String advice = "Keystamp needs Redis 6.0 or later, or Valkey.";
    if (!number.lookingAt()) {
      return Finding.warn("version", name, advice);
    }
    boolean recent = Integer.parseInt(number.group(1)) >= 6;
    return recent ? Finding.ok("version", name) : Finding.fail("version", name, advice);
  }

  static Finding eviction(Map<String, String> memory) {
    String policy = memory.get("maxmemory_policy");
    if (policy == null) {
      return Finding.warn(
          "eviction", "The server does not tell its policy", "Look it up. " + USE_LRU);
    }
    long limit = Long.parseLong(memory.getOrDefault("maxmemory", "0"));
    long used = Long.parseLong(memory.getOrDefault("used_memory", "0"));
    String message =
        "%s, %s used of %s"
            .formatted(policy, megabytes(used), limit == 0 ? "no limit" : megabytes(limit));
    if (limit == 0) {
      return Finding.warn(
          "eviction",
          message,
          "Redis can grow until its machine is full. Set maxmemory. " + USE_LRU);
    }
    if (policy.equals("noeviction")) {
      return used < limit
          ? Finding.warn("eviction", message, "Writes will fail once Redis is full. " + USE_LRU)
          : Finding.fail("eviction", message, "Redis is full, so writes fail. " + USE_LRU);
    }
    if (policy.startsWith("volatile")) {
      return Finding.warn(
          "eviction",
          message,
          "Entries without a TTL are never evicted. Give every cache a ttl. Or: " + USE_LRU);
    }
    return policy.endsWith("random")
        ? Finding.warn(
            "eviction",
            message,
            "Evicting a control record empties its whole partition, and this policy spares none. "
                + USE_LRU)
        : Finding.ok("eviction", message);
  }

  private static String megabytes(long bytes) {
    return String.format(Locale.ROOT, "%.1f MB", bytes / (double) (1 << 20));
  }

  /** INFO does not give the schedule of snapshots, so this goes by those that were made. */
  static Finding persistence(Map<String, String> persistence) {
    String appendOnly = persistence.get("aof_enabled");
    if (appendOnly == null) {
      return Finding.warn(
          "persistence", "The server does not tell whether it saves", "Look it up. " + RESTARTS);
    }
    if ("err".equals(persistence.get("rdb_last_bgsave_status"))
        || "err".equals(persistence.get("aof_last_write_status"))) {
      return Finding.fail(
          "persistence",
          "The last attempt to save failed",
          "By default Redis then refuses writes. Mend its disk, or turn persistence off.");
    }
    boolean snapshots =
        !persistence.getOrDefault("rdb_saves", "0").equals("0")
            || !persistence.getOrDefault("rdb_last_bgsave_time_sec", "-1").equals("-1");
    return Finding.ok(
        "persistence",
        "Append-only file %s, %s since the start. %s"
            .formatted(
                appendOnly.equals("1") ? "on" : "off",
                snapshots ? "snapshots made" : "no snapshot made",
                RESTARTS));
  }

  static Finding roundTrip(long[] nanos) {
    long[] sorted = nanos.clone();
    Arrays.sort(sorted);
    double median = sorted[sorted.length / 2] / 1e6;
    String message =
        String.format(
            Locale.ROOT,
            "median %.2f ms, slowest %.2f ms, of %d",
            median,
            sorted[sorted.length - 1] / 1e6,
            sorted.length);
    return median < SLOW_MILLIS
        ? Finding.ok("round-trip", message)
        : Finding.warn(
            "round-trip",
            message,
            "Run the application nearer to Redis, look at SLOWLOG, or set near.max-entries.");
  }
}
