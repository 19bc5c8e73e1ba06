package dev.keystamp.examples.following;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class DemoTest {
  @Test
  void theCacheFollowsTheTableAndMissesWithoutAFollower() throws SQLException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();

    Demo.run(new PrintStream(output, true, UTF_8));

    assertThat(output.toString(UTF_8).lines())
        .containsSubsequence(
            "The first read: 100 cents, from the database",
            "The second read: 100 cents, from the cache",
            "A moment later: 120 cents, from the cache",
            "After max-lag: 150 cents, from the database",
            "And again: 150 cents, from the database");
  }
}
