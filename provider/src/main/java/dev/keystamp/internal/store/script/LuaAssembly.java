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
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Puts one script together from its parts.
 *
 * <p>A part names what it takes from another in a line {@code --#use part: names}. The first such
 * line is replaced by that part, so a part is built only when the script gets as far as that line.
 * The operations go at {@code --#operations}, and their short paths, from files of the same names,
 * at {@code --#short}.
 */
final class LuaAssembly {
  private static final Pattern DIRECTIVE =
      Pattern.compile("(?m)^ *--#(?:use ([\\w/]+):.*|(short|operations))$");

  private final Set<String> included = new HashSet<>();
  private final List<Part> operations;

  private LuaAssembly(List<Part> operations) {
    this.operations = operations;
  }

  static String assemble(String main, List<Part> operations) {
    return LuaConstants.putIn(new LuaAssembly(operations).include(main));
  }

  private String include(String part) {
    return included.add(part)
        ? DIRECTIVE.matcher(file(part)).replaceAll(line -> Matcher.quoteReplacement(textFor(line)))
        : "";
  }

  private String textFor(MatchResult directive) {
    if (directive.group(1) != null) {
      return include(directive.group(1));
    }
    return operations.stream()
        .map(family -> directive.group(2) + "/" + family.name().toLowerCase(Locale.ROOT))
        .filter(part -> LuaAssembly.class.getResource(part + ".lua") != null)
        .map(this::include)
        .collect(Collectors.joining());
  }

  private static String file(String name) {
    try (InputStream in = LuaAssembly.class.getResourceAsStream(name + ".lua")) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
