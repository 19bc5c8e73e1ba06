package dev.keystamp.internal.store.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.store.op.Routine.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Puts one script together from its parts.
 *
 * <p>A part names what it takes from another in a line {@code --#use part: names}. Each part goes
 * in once, after those that it uses. A script's main file has the line {@code --#rules} inside a
 * function that it calls only when it must: there go the parts that it names with {@code --#lazy},
 * and the operations. Their short paths, from files of the same names, go at {@code --#short}.
 */
final class LuaAssembly {
  private static final Pattern USE = Pattern.compile("--#use ([\\w/]+):");
  private static final Pattern LAZY = Pattern.compile("--#lazy ([\\w/]+):");

  private final Set<String> included = new HashSet<>();

  String assemble(String main, List<Part> operations) {
    String text = file(main);
    List<String> names =
        operations.stream().map(part -> part.name().toLowerCase(Locale.ROOT)).toList();
    String before = include(named(USE, text).stream());
    String shortPaths =
        include(
            names.stream()
                .map(name -> "short/" + name)
                .filter(name -> LuaAssembly.class.getResource(name + ".lua") != null));
    String rules =
        include(
            Stream.concat(
                named(LAZY, text).stream(), names.stream().map(name -> "operations/" + name)));
    return LuaConstants.putIn(
        before + text.replace("--#short", shortPaths).replace("--#rules", rules));
  }

  private String include(Stream<String> parts) {
    StringBuilder all = new StringBuilder();
    for (String part : parts.toList()) {
      if (included.add(part)) {
        String text = file(part);
        all.append(include(named(USE, text).stream())).append(text);
      }
    }
    return all.toString();
  }

  private static List<String> named(Pattern directive, String text) {
    return directive.matcher(text).results().map(found -> found.group(1)).toList();
  }

  private static String file(String name) {
    try (InputStream in = LuaAssembly.class.getResourceAsStream(name + ".lua")) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
