package dev.keystamp.cli;

import static picocli.CommandLine.ScopeType.INHERIT;

import dev.keystamp.KeystampCachingProvider;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command takes, before or after its name. */
final class GlobalOptions {
  @Option(
      names = {"-u", "--url"},
      scope = INHERIT,
      paramLabel = "URL",
      description = "The address of Redis. Without it, the settings or KEYSTAMP_URL give it.")
  @Nullable String url;

  @Option(
      names = {"-s", "--settings"},
      scope = INHERIT,
      paramLabel = "FILE",
      description = "The application's Keystamp properties file.")
  @Nullable Path file;

  @Option(
      names = "--prefix",
      scope = INHERIT,
      paramLabel = "PREFIX",
      description = "The application's keystamp.prefix.")
  @Nullable String prefix;

  @Option(
      names = "-D",
      scope = INHERIT,
      paramLabel = "SETTING=VALUE",
      description = "Any other setting, such as -Dtls.ca-file=ca.pem.")
  Map<String, String> others = new LinkedHashMap<>();

  @Option(
      names = "--class-path",
      scope = INHERIT,
      paramLabel = "PATH",
      description = "The application's classes, as for java -cp, to show the fields of values.")
  String classPath = "";

  @Option(names = "--json", scope = INHERIT, description = "Print one JSON object a line.")
  boolean json;

  /** Reads the library's sources, and lets these options beat them. */
  CacheManager openManager(ClassLoader loader) {
    Properties given = new Properties();
    others.forEach(
        (name, value) ->
            given.setProperty(name.startsWith("keystamp.") ? name : "keystamp." + name, value));
    if (url != null) {
      given.setProperty("keystamp.url", url);
    }
    if (prefix != null) {
      given.setProperty("keystamp.prefix", prefix);
    }
    return new KeystampCachingProvider()
        .getCacheManager(file == null ? null : file.toUri(), loader, given);
  }

  URLClassLoader openLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String element : classPath.split(File.pathSeparator, -1)) {
      for (Path path : element.isEmpty() ? List.<Path>of() : expand(element)) {
        urls.add(path.toUri().toURL());
      }
    }
    return new URLClassLoader(urls.toArray(URL[]::new), GlobalOptions.class.getClassLoader());
  }

  private static List<Path> expand(String element) throws IOException {
    boolean allJars = element.endsWith("*");
    Path path = Path.of(allJars ? element.substring(0, element.length() - 1) : element);
    if (allJars ? !Files.isDirectory(path) : !Files.exists(path)) {
      throw new Failure(Exit.MISUSE, "The class path names " + element + ", which does not exist.");
    }
    if (!allJars) {
      return List.of(path);
    }
    try (Stream<Path> files = Files.list(path)) {
      return files.filter(each -> each.toString().endsWith(".jar")).sorted().toList();
    }
  }
}
