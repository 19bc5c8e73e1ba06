package dev.keystamp.internal.store.script;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each Lua part can be read alone: it names all that it takes from others, and nothing else. */
class LuaPartsTest {
  private static final Pattern USE = Pattern.compile("(?m)^ *--#use ([\\w/]+):(.*)$");
  private static final Pattern TOP_LEVEL =
      Pattern.compile("(?m)^local (?:function )?(\\w+(?:,\\s+\\w+)*)");
  private static final Pattern LOCAL =
      Pattern.compile(
          "(?:local (?!function)|for |function (?=\\w+\\()|(?<=function[\\w. ]{0,40})\\()(\\w+(?:,\\s+\\w+)*)");
  private static final Pattern NAME =
      Pattern.compile("(?<![\\w.])(\\w+)\\b(?! =[^=])|(?m)(?<=^  )\\w+(?= = )");

  @Test
  void eachPartListsExactlyWhatItUses() throws Exception {
    Path folder = Path.of(LuaAssembly.class.getResource("base.lua").toURI()).getParent();
    Map<String, String> parts = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".lua")).toList()) {
        parts.put(folder.relativize(file).toString().replace(".lua", ""), Files.readString(file));
      }
    }
    Set<String> shared = new TreeSet<>();
    parts.forEach(
        (part, text) ->
            shared.addAll(part.matches("read|write") ? Set.of() : names(TOP_LEVEL, text)));

    List<String> faults = new ArrayList<>();
    parts.forEach(
        (part, text) -> {
          String code = text.replaceAll("--.*", "").replaceAll("'[^'\\n]*'", "''");
          Set<String> used = names(NAME, code);
          Set<String> listed = new TreeSet<>();
          for (Matcher use = USE.matcher(text); use.find(); ) {
            for (String name : names(NAME, use.group(2))) {
              listed.add(name);
              if (!names(TOP_LEVEL, parts.get(use.group(1))).contains(name)
                  || !used.contains(name)) {
                faults.add(part + " lists " + name + " of " + use.group(1) + " wrongly");
              }
            }
          }
          used.retainAll(shared);
          used.removeAll(listed);
          used.removeAll(names(LOCAL, code));
          used.forEach(name -> faults.add(part + " does not list " + name));
        });
    assertThat(parts).hasSizeGreaterThan(20);
    assertThat(faults).isEmpty();
  }

  private static Set<String> names(Pattern pattern, String text) {
    return pattern
        .matcher(text)
        .results()
        .flatMap(
            found -> Stream.of(Objects.toString(found.group(1), found.group()).split("[,\\s]+")))
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
