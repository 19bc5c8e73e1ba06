package dev.keystamp.spi.observe;

import static java.util.Comparator.comparing;

import dev.keystamp.spi.observe.CacheReport.HotKey;
import dev.keystamp.spi.observe.CacheReport.NearWait;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The managers that use one prefix, as they are now. JVMs of release 0.1.0 do not show.
 *
 * @param jvms those that answered, by name
 * @param silent the ids of those that are on the roster but did not: they are paused, cut off or
 *     lately dead
 */
public record Fleet(List<Jvm> jvms, List<String> silent) {

  /**
   * One manager.
   *
   * @param name the setting {@code jvm-name}, or {@code pid@host}
   * @param version Keystamp's release
   */
  public record Jvm(String id, String name, String version, List<CacheReport> caches) {}

  /** Each cache's recent calls in all JVMs. */
  public SortedMap<String, CacheCounts> recentCounts() {
    SortedMap<String, CacheCounts> sums = new TreeMap<>();
    reports().forEach(cache -> sums.merge(cache.name(), cache.recent(), CacheCounts::plus));
    return sums;
  }

  /** A cache's hot keys in all JVMs, hottest first. */
  public List<HotKey> hotKeys(String cache) {
    Map<String, Long> sums = new TreeMap<>();
    reportsOf(cache).stream()
        .flatMap(report -> report.hotKeys().stream())
        .forEach(hot -> sums.merge(hot.key(), hot.lookUps(), Long::sum));
    return sums.entrySet().stream()
        .map(sum -> new HotKey(sum.getKey(), sum.getValue()))
        .sorted(comparing(HotKey::lookUps).reversed())
        .toList();
  }

  /** How long all JVMs' recent writes waited for each JVM, the longest total first. */
  public List<NearWait> nearWaits() {
    Map<String, NearWait> sums = new TreeMap<>();
    reports()
        .flatMap(report -> report.nearWaits().stream())
        .forEach(wait -> sums.merge(wait.jvm(), wait, NearWait::plus));
    return sums.values().stream().sorted(comparing(NearWait::total).reversed()).toList();
  }

  /** What each JVM reports of the caches with this name. */
  public List<CacheReport> reportsOf(String cache) {
    return reports().filter(report -> report.name().equals(cache)).toList();
  }

  private Stream<CacheReport> reports() {
    return jvms.stream().flatMap(jvm -> jvm.caches().stream());
  }
}
