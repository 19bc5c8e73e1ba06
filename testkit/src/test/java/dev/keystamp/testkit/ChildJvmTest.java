package dev.keystamp.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
  static final class Echo {
    public static void main(String[] args) {
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> System.out.println(System.getProperty("greeting") + args[0] + line));
      System.err.println("out of input");
      System.exit(3);
    }
  }

  static final class Careless {
    public static void main(String[] args) {
      RedisServer server = RedisServer.start();
      System.out.println(server.call(client -> client.configGet("dir")).get("dir"));
      System.out.println(ProcessHandle.current().children().findFirst().orElseThrow().pid());
    }
  }

  @Test
  void talksPausesAndReportsItsEnd() {
    try (ChildJvm child = ChildJvm.start(List.of("-Dgreeting=hello"), Echo.class, ", ")) {
      assertThat(child.ask("Zoë")).isEqualTo("hello, Zoë");

      child.pause();
      child.send("later");
      assertThat(child.pollLine(Duration.ofMillis(100))).isEmpty();
      child.resume();
      assertThat(child.readLine()).isEqualTo("hello, later");

      child.closeInput();
      assertThat(child.awaitExit()).isEqualTo(3);
      assertThatThrownBy(child::readLine).hasMessageContainingAll("ended", "out of input");
    }
  }

  @Test
  void aServerThatNobodyClosesEndsWithItsJvm() {
    try (ChildJvm child = ChildJvm.start(Careless.class)) {
      Path directory = Path.of(child.readLine());
      long serverPid = Long.parseLong(child.readLine());
      assertThat(child.awaitExit()).isZero();
      assertThat(ProcessHandle.of(serverPid)).isEmpty();
      assertThat(directory).doesNotExist();
    }
  }
}
