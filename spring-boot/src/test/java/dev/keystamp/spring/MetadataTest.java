package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.spi.SettingDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.json.JsonParserFactory;

/** Keeps what IDEs show in step with the catalogue of settings. */
class MetadataTest {
  private static final Path FILE =
      Path.of("src/main/resources/META-INF/spring-configuration-metadata.json");

  @Test
  void theMetadataIsTheCatalogue() throws IOException {
    String expected =
        "{\n  \"properties\": [\n%s\n  ],\n  \"hints\": [\n%s\n  ]\n}\n"
            .formatted(properties(), hints());
    Path fresh = Files.writeString(Path.of("target").resolve(FILE.getFileName()), expected);
    assertThat(JsonParserFactory.getJsonParser().parseMap(expected))
        .containsOnlyKeys("properties", "hints");
    assertThat(FILE).as("Copy %s over it", fresh).hasContent(expected);
  }

  private static String properties() {
    return Stream.concat(
            SettingDescription.all().stream().map(MetadataTest::property),
            Stream.of(
                property(
                    "keystamp.cache",
                    "java.util.Map<java.lang.String,java.util.Map<java.lang.String,java.lang.Object>>",
                    "Settings by cache name, as under keystamp.defaults. A name may end in *.",
                    ""),
                property(
                    "management.health.keystamp.enabled",
                    "java.lang.Boolean",
                    "Whether the health endpoint checks Keystamp's Redis.",
                    "true")))
        .collect(Collectors.joining(",\n"));
  }

  private static String property(SettingDescription setting) {
    String type =
        switch (setting.type()) {
          case "BOOLEAN" -> "java.lang.Boolean";
          case "INT" -> "java.lang.Integer";
          case "LONG" -> "java.lang.Long";
          case "CLASS_LIST" -> "java.util.List<java.lang.String>";
          default -> "java.lang.String";
        };
    return property(setting.key(), type, setting.description(), setting.defaultValue());
  }

  private static String property(String name, String type, String description, String value) {
    String literal = type.endsWith("String") ? '"' + value + '"' : value;
    return "    {\"name\": \"%s\", \"type\": \"%s\", \"description\": \"%s\"%s}"
        .formatted(
            name, type, description, value.isEmpty() ? "" : ", \"defaultValue\": " + literal);
  }

  private static String hints() {
    return SettingDescription.all().stream()
        .filter(setting -> !setting.choices().isEmpty())
        .map(
            setting ->
                "    {\"name\": \"%s\", \"values\": [%s]}"
                    .formatted(setting.key(), values(setting.choices())))
        .collect(Collectors.joining(",\n"));
  }

  private static String values(List<String> choices) {
    return choices.stream().map("{\"value\": \"%s\"}"::formatted).collect(Collectors.joining(", "));
  }
}
