package dev.keystamp.spring.internal.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** Translates Spring Data's properties, and connects to nothing. */
class BootConnectionTest {
  private static Optional<BootConnection.Found> read(boolean ownUrl, String... properties) {
    try (GenericApplicationContext context = new GenericApplicationContext()) {
      Map<String, Object> values = new HashMap<>();
      for (String property : properties) {
        values.put("spring.data.redis." + property.split("=")[0], property.split("=")[1]);
      }
      context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", values));
      context.refresh();
      return BootConnection.read(context, key -> ownUrl && key.equals("keystamp.url"));
    }
  }

  private static Map<String, Object> settings(String... properties) {
    BootConnection.Found found = read(false, properties).orElseThrow();
    assertThat(found.layer().sets("keystamp.url")).isTrue();
    return found.settings();
  }

  @Test
  void singleKeys() {
    assertThat(
            settings(
                "host=a.invalid",
                "port=7001",
                "database=3",
                "username=app",
                "password=p@ss/?%",
                "ssl.enabled=true"))
        .containsOnly(
            entry("keystamp.url", "rediss://a.invalid:7001"),
            entry("keystamp.database", "3"),
            entry("keystamp.user", "app"),
            entry("keystamp.password", "p@ss/?%"));
  }

  @Test
  void aUrlBeatsThem() {
    assertThat(settings("url=redis://p%40ss@b_1.invalid:7002/4", "password=unused"))
        .contains(
            entry("keystamp.url", "redis://b_1.invalid:7002"),
            entry("keystamp.database", "4"),
            entry("keystamp.password", "p@ss"));
  }

  @Test
  void sentinelsAndClusters() {
    assertThat(
            settings(
                "password=data",
                "sentinel.master=main",
                "sentinel.nodes=c.invalid:1,d.invalid:2",
                "sentinel.password=watch"))
        .contains(
            entry("keystamp.url", "redis-sentinel://c.invalid:1,d.invalid:2/main"),
            entry("keystamp.password", "data"),
            entry("keystamp.sentinel.password", "watch"));
    assertThat(
            settings("cluster.nodes[0]=e.invalid:1", "cluster.nodes[1]=f.invalid:2", "database=3"))
        .containsOnly(entry("keystamp.url", "redis://e.invalid:1,f.invalid:2"));
  }

  @Test
  void anotherServerNeverGetsSpringDatasPassword() {
    assertThat(read(true, "host=a.invalid", "password=secret")).isEmpty();
  }

  @Test
  void aBadUrlIsNamedWithoutItsPassword() {
    assertThatThrownBy(() -> settings("url=redis://:hunter2 @a.invalid"))
        .hasMessageContaining("spring.data.redis.url")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}
