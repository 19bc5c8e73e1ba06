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
public record Answer(
    String jvm, String version, List<CacheReport> caches, List<KeyMemory> memories) {
  /** What one cache remembers of the key that has this text. */
  public record KeyMemory(String key, Memory memory) {}

  static Answer parse(byte[] bytes) {
    Message in = Message.parse(bytes);
    return new Answer(
        in.text("jvm"),
        in.text("version"),
        in.all("cache", Answer::readCache),
        in.all("memory", Answer::readMemory));
  }

  byte[] bytes() {
    return new Message()
        .put("jvm", jvm)
        .put("version", version)
        .putAll("cache", caches, Answer::writeCache)
        .putAll("memory", memories, Answer::writeMemory)
        .bytes();
  }

  private static void writeCache(Message out, CacheReport cache) {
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
        .putAll("wait", cache.nearWaits(), Answer::writeWait);
  }

  private static CacheReport readCache(Message in) {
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
        in.all("wait", Answer::readWait));
  }

  private static void writeCounts(Message out, CacheCounts counts) {
    out.put("hits", counts.hits())
        .put("misses", counts.misses())
        .put("puts", counts.puts())
        .put("removals", counts.removals());
  }

  private static CacheCounts readCounts(Message in) {
    return new CacheCounts(
        in.number("hits"), in.number("misses"), in.number("puts"), in.number("removals"));
  }

  private static void writeWait(Message out, NearWait wait) {
    out.put("jvm", wait.jvm())
        .put("writes", wait.writes())
        .put("total", wait.total().toNanos())
        .put("longest", wait.longest().toNanos());
  }

  private static NearWait readWait(Message in) {
    return new NearWait(
        in.text("jvm"),
        in.number("writes"),
        Duration.ofNanos(in.number("total")),
        Duration.ofNanos(in.number("longest")));
  }

  private static void writeMemory(Message out, KeyMemory ofKey) {
    Memory memory = ofKey.memory();
    out.put("key", ofKey.key())
        .put("changed", memory.changedAt())
        .put("ends", memory.endsAt())
        .put("untouched", memory.untouchedSince())
        .put("forgotten", memory.forgottenUntil())
        .put("cleared", memory.clearedAt())
        .put("restored", memory.restoredAt());
  }

  private static KeyMemory readMemory(Message in) {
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
