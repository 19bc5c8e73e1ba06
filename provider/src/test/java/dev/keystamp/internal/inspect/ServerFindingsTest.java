package dev.keystamp.internal.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.spi.inspect.Finding;
import dev.keystamp.spi.inspect.Finding.Level;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerFindingsTest {
  @ParameterizedTest
  @CsvSource({"rdb_last_bgsave_status", "aof_last_write_status"})
  void aFailedSaveIsAFault(String field) {
    assertThat(ServerFindings.persistence(Map.of("aof_enabled", "1", field, "err")).level())
        .isEqualTo(Level.FAIL);
  }

  @ParameterizedTest
  @CsvSource({
    "allkeys-lfu, 100, 100, OK",
    "allkeys-lru, 0, 1, WARN",
    "allkeys-random, 100, 1, WARN",
    "volatile-lru, 100, 1, WARN",
    "noeviction, 100, 1, WARN",
    "noeviction, 100, 101, FAIL"
  })
  void judgesEvictionPolicies(String policy, String limit, String used, Level level) {
    Finding finding =
        ServerFindings.eviction(
            Map.of("maxmemory_policy", policy, "maxmemory", limit, "used_memory", used));

    assertThat(finding.level()).isEqualTo(level);
    assertThat(finding.advice() == null).isEqualTo(level == Level.OK);
  }

  @ParameterizedTest
  @CsvSource({"5.0.14, FAIL", "6.0.0, OK", "10.0.1, OK", "unstable, WARN"})
  void judgesVersions(String version, Level level) {
    assertThat(ServerFindings.version(Map.of("redis_version", version)).level()).isEqualTo(level);
  }
}
