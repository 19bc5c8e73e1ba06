package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;

/** What the codec's tests share. */
final class Codecs {
  static final CodecOptions OPTIONS =
      new CodecOptions(Codecs.class.getClassLoader(), List.of(), 1024);
  static final ValueCodec VALUES = new ValueCodec(OPTIONS);
  static final KeyCodec KEYS = new KeyCodec(OPTIONS);

  private Codecs() {}

  @SuppressWarnings("unchecked")
  static <T> T copy(T value) throws UndecodableException {
    return (T) decode(VALUES, VALUES.encode(value));
  }

  static Object decode(ValueCodec codec, byte[] bytes) throws UndecodableException {
    return codec.decode(bytes, 0, bytes.length, Object.class);
  }

  static String keyText(Object key) {
    return new String(KEYS.encode(key), UTF_8);
  }

  static void assertMiss(ValueCodec codec, byte[] bytes, Class<?> declared, Undecodable reason) {
    assertThatThrownBy(() -> codec.decode(bytes, 0, bytes.length, declared))
        .isInstanceOfSatisfying(
            UndecodableException.class,
            e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason));
  }

  /** Compiles sources, given by class name, and returns a loader of their own. */
  static URLClassLoader compile(Path folder, Map<String, String> sources) throws IOException {
    Files.createDirectories(folder);
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-d", folder.toString(), "-cp", folder.toString()));
    for (Map.Entry<String, String> source : sources.entrySet()) {
      Path file = folder.resolve(source.getKey() + ".java");
      arguments.add(Files.writeString(file, source.getValue()).toString());
    }
    String[] command = arguments.toArray(String[]::new);
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, command)).isZero();
    return loaderOf(folder);
  }

  static URLClassLoader loaderOf(Path folder) throws IOException {
    return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Codecs.class.getClassLoader());
  }

  static ValueCodec valuesFor(ClassLoader loader, String... allowed) {
    return new ValueCodec(new CodecOptions(loader, List.of(allowed), 1024));
  }

  /** Runs a main class in another JVM and returns all that it printed. */
  static String runJvm(Path folder, Class<?> main, String... options) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of(options));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    Path log = Files.createTempFile(folder, "jvm", ".log");
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isZero();
      return Files.readString(log);
    } finally {
      process.destroyForcibly();
    }
  }
}
