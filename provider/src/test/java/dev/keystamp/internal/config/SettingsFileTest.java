package dev.keystamp.internal.config;

import static dev.keystamp.internal.config.Given.properties;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFileTest {
  private static final String CLEAN = "keystamp.prefix=café\nkeystamp.cache.Users.ttl=10m\n";

  @TempDir Path dir;

  private Given file(byte[] content) throws IOException {
    return properties().uri(Files.write(dir.resolve("my cache.properties"), content).toUri());
  }

  private Given file(String text) throws IOException {
    return file(text.getBytes(UTF_8));
  }

  @Test
  void untidyFilesReadLikeACleanOne() throws IOException {
    for (String text :
        List.of(
            CLEAN,
            (char) 0xFEFF + CLEAN,
            CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", " \t" + (char) 0xA0 + "\r"),
            CLEAN.replace("=", " : "),
            CLEAN.replace("=", (char) 0xA0 + "=" + (char) 0xA0),
            CLEAN.replace("=", "=\"").replace("\n", "\" # why\n"),
            CLEAN.replace("=", "='").replace("\n", "'\n"),
            CLEAN.replace("\n", "  # it's C:\\here\n"),
            CLEAN.replace("=", "=\\\n   "),
            CLEAN.replace("keystamp.cache", "KEYSTAMP.CACHE").replace("ttl=10m", "TTL=10 MIN"),
            "# C:\\users\\\n; b\n\n" + CLEAN + CLEAN)) {
      assertThat(file(text).load().prefix()).as(text).isEqualTo("café");
      assertThat(file(text).cache("Users").ttl()).as(text).hasMinutes(10);
    }
  }

  @Test
  void whatPropertiesStoresIsRead() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    properties("keystamp.cache.a b:c.schema=C:\\é!", "keystamp.password=#a #b=c")
        .properties
        .store(out, "x");
    assertThat(file(out.toByteArray()).cache("a b:c").schema()).isEqualTo("C:\\é!");
    assertThat(file(out.toByteArray()).connection().login().get().password()).isEqualTo("#a #b=c");
  }

  @Test
  void passwordsKeepEveryCharacter() throws IOException {
    String[][] cases = {
      {"#a#b;c=", "#a#b;c="},
      {"\" a #b \" # c", " a #b "},
      {"'\"${a}\"'", "\"${a}\""},
      {"a\\\\", "a\\"}
    };
    for (String[] pair : cases) {
      assertThat(
              file("keystamp.password=" + pair[0] + "\n" + CLEAN)
                  .connection()
                  .login()
                  .get()
                  .password())
          .isEqualTo(pair[1]);
    }
  }

  @Test
  void mistakesAreNamedWithTheirLine() throws IOException {
    String[][] cases = {
      {"keystamp.prefix=other", "set twice"},
      {"keystamp.tls.ca-file=C:\\temp\\new.pem", "Windows path"},
      {"keystamp.password=hunter2\\\nkeystamp.timeout=1s", "backslash"},
      {"keystamp.password=hunter2\\\n\n", "backslash"},
      {"keystamp.password=hunter2 # old", "in quotes"},
      {"keystamp.password=\"hunter2", "not closed"},
      {"keystamp.password=“hunter2”", "curly"},
      {"keystamp.password=${PASSWORD:hunter2}", "not expanded"},
      {"keystamp.pasword=hunter2", "is keystamp.password."},
      {"keystamp.passwordhunter2", "key=value"},
      {"hunter2", "key=value"},
      {"hunter2==", "starts with keystamp."},
      {"ttl=10m", "is keystamp.defaults.ttl"},
      {"KEYSTAMP_URL=redis://:hunter2@h", "is keystamp.url"},
      {"spring.data.redis.password=hunter2", "is keystamp.password"},
      {"keystamp.cache.a:b.ttl=1m", "backslash before a colon"},
      {"singleServerConfig:\n  password: hunter2", "YAML"},
      {"{\"password\": \"hunter2\"}", "JSON"},
      {"<?xml version=\"1.0\"?>", "XML"}
    };
    for (String[] pair : cases) {
      assertThat(file(CLEAN + pair[0]).error())
          .contains("cache.properties, line 3", pair[1])
          .doesNotContain("hunter2");
    }
  }

  @Test
  void otherEncodingsAndHugeFilesAreRefused() throws IOException {
    for (Charset charset : List.of(ISO_8859_1, UTF_16)) {
      assertThat(file(CLEAN.getBytes(charset)).error()).contains("Save it as UTF-8");
    }
    assertThat(file("keystamp.prefix=a".getBytes(UTF_16LE)).error()).contains("Save it as UTF-8");
    assertThat(file("#".repeat((1 << 20) + 1)).error()).contains("larger than 1MB");
  }

  @Test
  void jarAndClassPathUris() throws IOException {
    Path jar = dir.resolve("app@1.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry("a/b.properties"));
      out.write(CLEAN.getBytes(UTF_8));
    }
    assertThat(properties().uri("jar:" + jar.toUri() + "!/a/b.properties").load().prefix())
        .isEqualTo("café");
    Given given =
        properties().resource("a/b c", Files.writeString(dir.resolve("b"), CLEAN).toUri().toURL());
    for (String uri : List.of("classpath:a/b%20c", "classpath:/a/b%20c", "classpath://a/b%20c")) {
      assertThat(given.uri(uri).load().prefix()).isEqualTo("café");
    }
    assertThat(given.uri("classpath:gone").error())
        .contains("classpath:gone", "not on the class path");
    assertThat(given.uri(dir.resolve("gone").toUri()).error()).contains("Cannot read", "gone");
  }
}
