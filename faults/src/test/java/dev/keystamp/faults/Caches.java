package dev.keystamp.faults;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.time.Duration;
import java.util.List;

/**
 * A client's caches, one for each {@link Call.Space}.
 *
 * @param changed the loaded cache in a manager whose changes throw unless Redis has heard of them
 */
record Caches(
    KeystampCache<Integer, Row> plain,
    KeystampCache<Integer, Row> indexed,
    KeystampCache<Integer, Row> loaded,
    KeystampCache<Integer, Row> changed,
    KeystampCache<Integer, Count> counters) {

  /** Longer than any run. It lets {@code volatile-ttl} evict the entries. */
  static final Duration TTL = Duration.ofDays(1);

  /** A counter. One that is found missing starts again at 1, in a new lineage. */
  record Count(long lineage, long count) {}

  static Caches open(KeystampCacheManager manager, KeystampCacheManager writers) {
    return new Caches(
        manager.createCache("plain", rows()),
        manager.createCache("indexed", rows().addIndex(Row.BY_EMAIL).addIndex(Row.BY_TEAM)),
        manager.createCache("loaded", rows().addIndex(Row.BY_EMAIL).addIndex(Row.BY_TEAM)),
        writers.createCache(
            "loaded",
            rows().addIndex(Row.BY_EMAIL).addIndex(Row.BY_TEAM).set("on-outage", "throw")),
        manager.createCache(
            "counters",
            new KeystampConfiguration<Integer, Count>().setTypes(Integer.class, Count.class)));
  }

  private static KeystampConfiguration<Integer, Row> rows() {
    return new KeystampConfiguration<Integer, Row>().setTypes(Integer.class, Row.class).setTtl(TTL);
  }

  List<KeystampCache<Integer, ?>> all() {
    return List.of(plain, indexed, loaded, changed, counters);
  }
}
