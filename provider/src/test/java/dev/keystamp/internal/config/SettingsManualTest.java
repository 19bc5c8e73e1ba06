package dev.keystamp.internal.config;

import static dev.keystamp.internal.config.Given.properties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsManualTest {
  private static final Path MANUAL = Path.of("..", "docs", "reference", "settings.md");

  private static List<String> find(String regex) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(MANUAL))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  @Test
  void theTablesListExactlyTheCatalogue() throws IOException {
    List<String> expected =
        Arrays.stream(Setting.values())
            .map(
                s ->
                    "`"
                        + s.settingName()
                        + "` | "
                        + (s.defaultValue().isEmpty() ? "" : "`" + s.defaultValue() + "` ")
                        + "|")
            .toList();
    assertThat(find("(?m)^\\| (`[a-z.-]+` \\| (?:`[^`]+` )?\\|)"))
        .containsExactlyElementsOf(expected);
  }

  @Test
  void everyExampleLoads(@TempDir Path dir) throws IOException {
    List<String> examples = find("(?s)```properties\\R(.*?)```");
    assertThat(examples).isNotEmpty();
    for (String example : examples) {
      Path file = Files.writeString(dir.resolve("example"), example);
      assertThatNoException().as(example).isThrownBy(properties().uri(file.toUri())::load);
    }
  }
}
