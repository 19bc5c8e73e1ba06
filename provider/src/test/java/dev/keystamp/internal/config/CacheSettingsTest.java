package dev.keystamp.internal.config;

import static dev.keystamp.internal.config.Given.properties;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.internal.config.CacheSettings.OnOutage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

class CacheSettingsTest {
  @Test
  void defaults() {
    assertThat(properties().cache("any"))
        .isEqualTo(
            new CacheSettings(
                null,
                null,
                0,
                ofHours(1),
                ofSeconds(10),
                ofSeconds(5),
                null,
                ZERO,
                null,
                false,
                0,
                ofSeconds(5),
                ofSeconds(30),
                "",
                OnOutage.MISS,
                false,
                new FollowSettings(false, "", List.of(), List.of(), List.of(), ofSeconds(5)),
                false,
                false,
                0,
                0,
                false,
                2048,
                List.of()));
  }

  @Test
  void everySettingReachesItsComponent() {
    Given given = properties();
    for (String pair :
        List.of(
            "ttl=1s",
            "ttl-jitter=10%",
            "load.ttl=2s",
            "load.absent-ttl=3s",
            "load.wait=4s",
            "fresh-for=5s",
            "stale-if-error=6s",
            "invalidate-again-after=7s",
            "put-after-miss=Fill",
            "verify=0.1%",
            "lease.time=8s",
            "lease.wait=9s",
            "schema=v2",
            "on-outage=THROW",
            "after-failover=Keep",
            "table=shop.price",
            "key-columns=sku, \"a,b\"",
            "cleared-by=tax",
            "index-columns=i=x, j = a.b.y+z",
            "max-lag=11s",
            "statistics=true",
            "management=no",
            "near.max-entries=10_000",
            "near.max-bytes=64MB",
            "near.consistency=Eventual",
            "compress-above=none",
            "allowed-classes=a.B$C, d.*,")) {
      given.system("keystamp.cache.a.b." + pair);
    }
    assertThat(given.cache("a.b"))
        .isEqualTo(
            new CacheSettings(
                ofSeconds(1),
                null,
                0.1,
                ofSeconds(2),
                ofSeconds(3),
                ofSeconds(4),
                ofSeconds(5),
                ofSeconds(6),
                ofSeconds(7),
                true,
                0.001,
                ofSeconds(8),
                ofSeconds(9),
                "v2",
                OnOutage.THROW,
                true,
                new FollowSettings(
                    false,
                    "shop.price",
                    List.of("sku", "\"a,b\""),
                    List.of("tax"),
                    List.of(
                        new FollowSettings.IndexColumns("i", "shop.price", List.of("x")),
                        new FollowSettings.IndexColumns("j", "a.b", List.of("y", "z"))),
                    ofSeconds(11)),
                true,
                false,
                10_000,
                64 << 20,
                true,
                Integer.MAX_VALUE,
                List.of("a.B$C", "d.*")));
  }

  @Test
  void theMostSpecificKeyWinsWhateverItsSource() {
    Given given =
        properties("keystamp.defaults.ttl=1m")
            .system("keystamp.cache.com.*.ttl=2m", "keystamp.defaults.ttl=9m")
            .environment("keystamp.cache.com.acme.*.ttl=3m", "keystamp.cache.com.acme.User.ttl=4m");
    assertThat(given.cache("other").ttl()).isEqualTo(ofMinutes(1));
    assertThat(given.cache("com.other").ttl()).isEqualTo(ofMinutes(2));
    assertThat(given.cache("com.acme.user").ttl()).isEqualTo(ofMinutes(3));
    assertThat(given.cache("com.acme.User").ttl()).isEqualTo(ofMinutes(4));
    assertThat(given.load().cache("com.acme.User", Map.of("ttl", "5m")).ttl())
        .isEqualTo(ofMinutes(5));
  }

  @Test
  void aVariableNamesACacheWithoutCaseOrPunctuation() {
    Given given =
        properties()
            .environment(
                "KEYSTAMP_CACHE_COM_ACME_USER_TTL=1m", "KEYSTAMP_CACHE_COM_ACME_USER_LOAD_TTL=2m");
    assertThat(given.cache("com.acme.User").ttl()).isEqualTo(ofMinutes(1));
    assertThat(given.cache("com.acme.User").loadTtl()).isEqualTo(ofMinutes(2));
    assertThat(given.cache("com.acme").ttl()).isNull();
    assertThat(given.system("keystamp.cache.com.acme.User.ttl=3m").cache("com.acme.User").ttl())
        .isEqualTo(ofMinutes(3));
  }

  @Test
  void ttlAndTtiReplaceEachOther() {
    Given ttl =
        properties(
            "keystamp.defaults.ttl=1m",
            "keystamp.cache.a.tti=2m",
            "keystamp.cache.b.tti=none",
            "keystamp.cache.c.ttl=none");
    assertLife(ttl.cache("a"), null, ofMinutes(2));
    assertLife(ttl.cache("b"), ofMinutes(1), null);
    assertLife(ttl.cache("c"), null, null);
    Given tti =
        properties(
                "keystamp.defaults.tti=1m",
                "keystamp.cache.a.ttl=2m",
                "keystamp.cache.b.tti=none",
                "keystamp.cache.c.ttl=none")
            .system("keystamp.defaults.ttl=9m");
    assertLife(tti.cache("a"), ofMinutes(2), null);
    assertLife(tti.cache("b"), null, null);
    assertLife(tti.cache("c"), null, null);
    assertLife(tti.cache("d"), null, ofMinutes(1));
    assertThat(properties("keystamp.cache.a*.ttl=1m", "keystamp.cache.a*.tti=1m").error())
        .contains("either ttl or tti");
  }

  @Test
  void bracketsSettleWhereANameEnds() {
    Given given =
        properties(
            "keystamp.cache.a.load.ttl=1m",
            "keystamp.cache.[a.load].ttl=2m",
            "keystamp.cache[b*].ttl=3m",
            "keystamp.cache.[c.near].near.max-entries=4");
    assertThat(given.cache("a").loadTtl()).isEqualTo(ofMinutes(1));
    assertThat(given.cache("a").ttl()).isNull();
    assertThat(given.cache("a.load").ttl()).isEqualTo(ofMinutes(2));
    assertThat(given.cache("b*").ttl()).isEqualTo(ofMinutes(3));
    assertThat(given.cache("bb").ttl()).isNull();
    assertThat(given.cache("c.near").nearMaxEntries()).isEqualTo(4);
    assertThat(properties("keystamp.cache.a.near.ttl=1m").error())
        .contains("no setting near.ttl", "keystamp.cache.[a.near].ttl");
  }

  @Test
  void aByteBoundNeedsAnEntryBound() {
    Given given = properties("keystamp.cache.ab.near.max-bytes=1KB");
    assertThat(given.error())
        .contains("keystamp.cache.ab.near.max-bytes", "needs near.max-entries");
    assertThat(properties().environment("KEYSTAMP_CACHE_A_NEAR_MAX_BYTES=1KB").error())
        .contains("needs near.max-entries");
    Settings settings = given.system("keystamp.cache.a*.near.max-entries=5").load();
    assertThat(settings.cache("ab", Map.of()).nearMaxBytes()).isEqualTo(1024);
    assertThat(settings.cache("ab", Map.of("near.max-entries", "0")).nearMaxBytes()).isZero();
    assertThatThrownBy(() -> settings.cache("z", Map.of("near.max-bytes", "1KB")))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("KeystampConfiguration of z");
  }

  @Test
  void durationsInManySpellings() {
    for (String text :
        List.of(
            "10m",
            "10 m",
            "10min",
            "10 Minutes",
            "600s",
            "600000ms",
            "PT10M",
            "pt10m",
            "9m 60s",
            "9.5m30s",
            " 10m ")) {
      assertThat(properties("keystamp.defaults.ttl=" + text).cache("a").ttl())
          .as(text)
          .isEqualTo(ofMinutes(10));
    }
    assertThat(properties("keystamp.defaults.load.absent-ttl=0").cache("a").absentTtl()).isZero();
  }

  @Test
  void badValuesAreRefusedWithTheirCause() {
    String[][] cases = {
      {"ttl", "600", "ambiguous"},
      {"ttl", "0", "Write none"},
      {"ttl", "", "expected a duration"},
      {"ttl", "-1s", "expected a duration"},
      {"ttl", "PT-1S", "least is 1ms"},
      {"ttl", "0.5ms", "least is 1ms"},
      {"ttl", "1h30", "expected a duration"},
      {"ttl", "1,5h", "expected a duration"},
      {"ttl", "1.500s", "thousands"},
      {"ttl", "9999999999999999999d", "most is"},
      {"ttl", "P1M", "expected a duration"},
      {"lease.time", "0s", "from 1ms"},
      {"ttl-jitter", "10", "50%"},
      {"ttl-jitter", "NaN", "50%"},
      {"on-outage", "contnue", "nearest is continue"},
      {"statistics", "ture", "true or false"},
      {"near.max-entries", "10,000", "whole number"},
      {"near.max-bytes", "64XB", "expected a size"},
      {"near.max-bytes", "9999999999999GB", "too large"},
      {"allowed-classes", "a.B;c.D", "commas"}
    };
    for (String[] bad : cases) {
      String key = "keystamp.cache.unused." + bad[0];
      assertThat(properties().system(key + "=" + bad[1]).error())
          .contains(key, '"' + bad[1] + '"', "system properties", bad[2]);
      assertThatThrownBy(() -> Settings.checkCacheSetting(bad[0], bad[1]))
          .isInstanceOf(CacheException.class)
          .hasMessageContaining(bad[2]);
    }
  }

  private static void assertLife(CacheSettings settings, Duration ttl, Duration tti) {
    assertThat(settings.ttl()).isEqualTo(ttl);
    assertThat(settings.tti()).isEqualTo(tti);
  }
}
