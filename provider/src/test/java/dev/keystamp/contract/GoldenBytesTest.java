package dev.keystamp.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.Versioned;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** These names and bytes are in users' servers. A change here needs a new format number. */
class GoldenBytesTest extends Contract {
  /** The tags of the cache's partitions. A single server has the first. */
  private static final List<String> TAGS =
      List.of(
          ("1cn 2hn e5d 5oc 6dc 439 16d 2yl miv 1g2r 61i 4f3"
                  + " fkx 8c0 ok bgu alu 6uw fzz 8r2 2hx bvw i0g 6du")
              .split(" "));

  private static final Index<String, String> UNIQUE = Index.unique("n", name -> name);
  private static final Index<String, String> GROUP =
      Index.<String, String>nonUnique("n:", name -> name).ignoringCase();

  private static final String ADA = "0606416461";
  private static final String INDEX_KEYS =
      "0002 0007" + hex("u:n:Ada") + "000a" + hex("G:n%3A:ada");
  private static final String INDEX_NAMES = "000b" + hex("u:n,G:n%3A,");
  private static final String SCHEMA_V2 = "f06b9d0f";
  private static final String TIME = "<time>";
  private static final String NEVER = "0000000000000000";

  private record Named(Object key, String name, String clusterTag) {}

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }

  /** The stem of the partition that holds key 7. */
  private String stem() {
    return redis == Topology.SERVER ? "app:users:{1cn}" : "app:users:{miv}";
  }

  /** The member that holds the server's history and the number of partitions. */
  private String history() {
    return "40 [0-9a-f]{16} 00100000000000" + (redis == Topology.SERVER ? "01" : "18");
  }

  private static KeystampConfiguration<Long, String> names() {
    return new KeystampConfiguration<Long, String>().setTypes(Long.class, String.class);
  }

  private String stored(String suffix) {
    return HexFormat.of().formatHex(redis.bytes(stem() + suffix));
  }

  private void assertStored(String suffix, String... fields) {
    assertThat(stored(suffix))
        .matches(String.join("", fields).replace(" ", "").replace(TIME, "000[6-9a-f][0-9a-f]{12}"));
  }

  private void assertRecord(String flags, String... fields) {
    assertStored(":7", "01", flags, stored("#").substring(2, 18), TIME, String.join("", fields));
  }

  private void store(String suffix, String... fields) {
    redis.write(stem() + suffix, HexFormat.of().parseHex(String.join("", fields).replace(" ", "")));
  }

  @Test
  @DisabledIfSystemProperty(
      named = "service",
      matches = "strictest|redis-software",
      disabledReason = "Braces are spelt otherwise there")
  void entryKeysAndTheirPartitions() {
    List<Named> keys =
        List.of(
            new Named(7L, "7", "{miv}"),
            new Named(8L, "8", "{2hn}"),
            new Named(-1L, "-1", "{8r2}"),
            new Named(7, "7i", "{6uw}"),
            new Named("ada", "ada", "{fkx}"),
            new Named("7", "'7'", "{4f3}"),
            new Named("a:{b}", "a:{b}", "{5oc}"),
            new Named("\u00e9", "\u00e9", "{8c0}"),
            new Named(new UUID(1, 2), "@00000000-0000-0001-0000-000000000002", "{2hx}"),
            new Named(List.of("a", 1L), "#['a',1]", "{6du}"));
    KeystampCache<Object, String> cache = open(new KeystampConfiguration<>());
    keys.forEach(named -> cache.put(named.key, "Ada"));

    String onlyTag = "{" + TAGS.get(0) + "}";
    assertThat(redis.dataKeys())
        .containsExactlyInAnyOrderElementsOf(
            keys.stream()
                .map(it -> (redis == Topology.SERVER ? onlyTag : it.clusterTag) + ":" + it.name)
                .map(rest -> "app:users:" + rest)
                .toList());
  }

  @Test
  void controlKeys() {
    open(names()).clear();

    assertThat(redis.keys())
        .containsExactlyInAnyOrderElementsOf(
            TAGS.stream()
                .limit(redis == Topology.SERVER ? 1 : 24)
                .map(tag -> "app:users:{" + tag + "}#")
                .toList());
  }

  @Test
  void escapesInAPrefixAndACacheName() {
    clients.manager("prefix=a:{b}").createCache("c:,%\n\ud800*", names()).clear();

    assertThat(redis.keys()).contains("a:%7Bb%7D:c%3A%2C%25%0A%uD800*:{m2o}#");
  }

  @Test
  void aPlainRecordAndItsControlRecord() {
    long version = open(names()).putVersioned(7L, "Ada");

    assertRecord("00", ADA);
    assertThat(stored(":7").substring(20, 36)).isEqualTo(HexFormat.of().toHexDigits(version));
    assertStored("#", "01", TIME, "01", TIME, TIME, NEVER, NEVER, "0000", history());
  }

  @Test
  void eachOptionalField() {
    open(names().set("schema", "v2")).put(7L, "Ada");
    assertRecord("04", SCHEMA_V2, ADA);
    open(names().set("stale-if-error", "1m")).put(7L, "Ada");
    assertRecord("08", "0000ea60", ADA);
    open(names().addIndex(UNIQUE).addIndex(GROUP)).put(7L, "Ada");
    assertRecord("10", INDEX_KEYS, ADA);

    KeystampCache<Long, String> cache = open(names());
    cache.putIfNewer(7L, "Ada", 258);
    assertRecord("02", "0000000000000102", ADA);
    cache.removeIfNewer(7L, 259);
    assertRecord("02", "0000000000000103");
    cache.remove(7L);
    cache.getOrLoad(7L, id -> null);
    assertThat(cache.get(7L)).isNull();
    assertRecord("40");
    cache.remove(7L);
    cache.getOrLoad(7L, id -> "Ada");
    assertThat(cache.get(7L)).isEqualTo("Ada");
    assertRecord("80", ADA);
  }

  @Test
  void allFieldsInTheirOrderUnderALock() {
    KeystampCache<Long, String> cache =
        open(
            names()
                .set("schema", "v2")
                .set("stale-if-error", "1m")
                .addIndex(UNIQUE)
                .addIndex(GROUP));
    cache.putIfNewer(7L, "Ada", -1);

    cache.invoke(
        7L,
        (it, none) -> {
          assertRecord(
              "1f",
              "01 00 0000",
              TIME,
              TIME,
              "ffffffffffffffff",
              SCHEMA_V2,
              "0000ea60",
              INDEX_KEYS,
              ADA);
          return null;
        });
  }

  @Test
  void theLeasesOfLoadsAndTheJournal() {
    KeystampCache<Long, String> cache = open(names().addIndex(UNIQUE));
    cache.getOrLoad(
        7L,
        id -> {
          assertStored(":7", "01 01", TIME, NEVER, "02 00 0000", TIME, TIME);
          return "Bob";
        });
    cache.getOrLoadBy(
        UNIQUE,
        "Ada",
        name -> {
          assertThat(redis.keys()).filteredOn(key -> key.endsWith("}#l:u:n:Ada")).hasSize(1);
          cache.remove(7L);
          return null;
        },
        name -> 7L);

    String journal = stem() + "#journal";
    assertThat(redis.<List<String>>on(journal, master -> master.zrange(journal, 0, -1)))
        .containsExactly("", "7");
    assertStored("#", "01", TIME, "01", TIME, TIME, TIME, TIME, "0004", hex("u:n,"), history());
  }

  @Test
  void indexKeys() {
    KeystampCache<Long, String> cache = open(names().addIndex(UNIQUE).addIndex(GROUP));
    String group = stem() + "#G:n%3A:ada";

    cache.put(7L, "Ada");
    assertThat(redis.dataKeys()).containsExactly(group, stem() + "#u:n:Ada", stem() + ":7");
    assertStored("#u:n:Ada", hex("7"));
    assertStored("#", "01", TIME, "01", TIME, TIME, NEVER, NEVER, INDEX_NAMES, history());
    assertThat(redis.<Double>on(group, master -> master.zscore(group, "7"))).isInfinite();

    cache.put(7L, "Ada", Duration.ofHours(1));
    long deadline = redis.on(stem() + ":7", master -> Deadlines.of(master, stem() + ":7"));
    assertThat(redis.<Double>on(group, master -> master.zscore(group, "7")))
        .isBetween(deadline - 5000.0, deadline + 5000.0);
  }

  @Test
  void aMemberAndTheCopyForAnExpiryEvent() {
    javax.cache.event.CacheEntryExpiredListener<Long, String> listener = events -> {};
    KeystampCache<Long, String> cache =
        open(
            names()
                .addCacheEntryListenerConfiguration(
                    new MutableCacheEntryListenerConfiguration<>(
                        () -> listener, null, true, false)));

    cache.put(7L, "Ada", Duration.ofHours(1));

    assertRecord("20", ADA);
    assertThat(redis.dataKeys()).containsExactly(stem() + "#due", stem() + "#x:7", stem() + ":7");
    assertThat(stored("#x:7")).isEqualTo(stored(":7"));
    assertStored(
        "#",
        "01",
        TIME,
        "01",
        TIME,
        TIME,
        NEVER,
        NEVER,
        "0000",
        history(),
        "1c",
        "[0-9a-f]{16}",
        TIME);
  }

  @Test
  void literalRecordsAreReadAndWrittenOver() {
    String epoch = "0005000000000001";
    String header = epoch + "0005000000000002";
    Versioned<String> ada = new Versioned<>("Ada", 0x0005000000000002L);
    store("#", "01", epoch, "01", epoch, epoch, NEVER, NEVER, INDEX_NAMES);
    KeystampCache<Long, String> plain = open(names());

    store(":7", "01 00", header, ADA);
    assertThat(plain.getVersioned(7L)).isEqualTo(ada);
    assertThat(keysOf(plain)).containsExactly(7L);
    store(":7", "01 80", header, ADA);
    assertThat(plain.getVersioned(7L)).isEqualTo(ada);
    store(":7", "01 00 0005000000000000 0005000000000002", ADA);
    assertThat(plain.get(7L)).as("of another epoch").isNull();
    store(":7", "01 40", header);
    assertThat(plain.getOrLoad(7L, Contract::noLoad)).isNull();

    String endedLock = "01 00 0000" + header;
    store(
        ":7",
        "01 1f",
        header,
        endedLock,
        "0000000000000102",
        SCHEMA_V2,
        "0000ea60",
        INDEX_KEYS,
        ADA);
    store("#u:n:Ada", hex("7"));
    String group = stem() + "#G:n%3A:ada";
    redis.on(group, master -> master.zadd(group, Double.POSITIVE_INFINITY, "7"));
    KeystampCache<Long, String> cache =
        open(names().set("schema", "v2").addIndex(UNIQUE).addIndex(GROUP));

    assertThat(cache.getVersioned(7L)).isEqualTo(ada);
    assertThat(cache.getBy(UNIQUE, "Ada")).isEqualTo("Ada");
    assertThat(cache.getAllBy(GROUP, "ADA")).containsOnly(entry(7L, "Ada"));
    assertThat(cache.putIfNewer(7L, "Bob", 258)).isFalse();
    assertThat(cache.removeIfVersion(7L, ada.version())).isTrue();
    assertThat(redis.dataKeys()).isEmpty();
  }
}
