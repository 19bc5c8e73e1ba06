package dev.keystamp.internal.engine.fleet;

import dev.keystamp.internal.store.layout.RecentChanges.Memory;
import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheReport;
import dev.keystamp.spi.observe.CacheReport.HotKey;
import dev.keystamp.spi.observe.CacheReport.NearWait;
import java.time.Duration;
import java.util.List;

/**
 * What one manager answers.
 *
 * @param caches how its caches fare, unless it was asked about keys
 * @param memories what each of its caches of the given name remembers of those keys
 */
public record FleetAnswer(
    String jvm, String version, List<CacheReport> caches, List<KeyMemory> memories) {
  /** What one cache remembers of the key that has this text. */
  public record KeyMemory(String key, Memory memory) {}

  static FleetAnswer parse(byte[] bytes) {
    FleetMessage in = FleetMessage.parse(bytes);
    return new FleetAnswer(
        in.text("jvm"),
        in.text("version"),
        in.all("cache", FleetAnswer::readCache),
        in.all("memory", FleetAnswer::readMemory));
  }

  byte[] bytes() {
    return new FleetMessage()
        .put("jvm", jvm)
        .put("version", version)
        .putAll("cache", caches, FleetAnswer::writeCache)
        .putAll("memory", memories, FleetAnswer::writeMemory)
        .bytes();
  }

  private static void writeCache(FleetMessage out, CacheReport cache) {
    writeCounts(out.part("all"), cache.counts());
    writeCounts(out.part("recent"), cache.recent());
    out.put("name", cache.name())
        .put("near", cache.nearSize())
        .put("leased", cache.nearLease())
        .put("pending", cache.pendingInvalidations())
        .put("largest", cache.largestWrite())
        .put("verified", cache.verified())
        .put("different", cache.different())
        .putAll(
            "hot", cache.hotKeys(), (to, hot) -> to.put("key", hot.key()).put("n", hot.lookUps()))
        .putAll("wait", cache.nearWaits(), FleetAnswer::writeWait);
  }

  private static CacheReport readCache(FleetMessage in) {
    return new CacheReport(
        in.text("name"),
        readCounts(in.part("all")),
        readCounts(in.part("recent")),
        in.number("near"),
        Boolean.parseBoolean(in.text("leased")),
        in.number("pending"),
        in.number("largest"),
        in.number("verified"),
        in.number("different"),
        in.all("hot", hot -> new HotKey(hot.text("key"), hot.number("n"))),
        in.all("wait", FleetAnswer::readWait));
  }

  private static void writeCounts(FleetMessage out, CacheCounts counts) {
    out.put("hits", counts.hits())
        .put("misses", counts.misses())
        .put("puts", counts.puts())
        .put("removals", counts.removals());
  }

  private static CacheCounts readCounts(FleetMessage in) {
    return new CacheCounts(
        in.number("hits"), in.number("misses"), in.number("puts"), in.number("removals"));
  }

  private static void writeWait(FleetMessage out, NearWait wait) {
    out.put("jvm", wait.jvm())
        .put("writes", wait.writes())
        .put("total", wait.total().toNanos())
        .put("longest", wait.longest().toNanos());
  }

  private static NearWait readWait(FleetMessage in) {
    return new NearWait(
        in.text("jvm"),
        in.number("writes"),
        Duration.ofNanos(in.number("total")),
        Duration.ofNanos(in.number("longest")));
  }

  private static void writeMemory(FleetMessage out, KeyMemory ofKey) {
    Memory memory = ofKey.memory();
    out.put("key", ofKey.key())
        .put("changed", memory.changedAt())
        .put("ends", memory.endsAt())
        .put("untouched", memory.untouchedSince())
        .put("forgotten", memory.forgottenUntil())
        .put("cleared", memory.clearedAt())
        .put("restored", memory.restoredAt());
  }

  private static KeyMemory readMemory(FleetMessage in) {
    return new KeyMemory(
        in.text("key"),
        new Memory(
            in.number("changed"),
            in.number("ends"),
            in.number("untouched"),
            in.number("forgotten"),
            in.number("cleared"),
            in.number("restored")));
  }
}
