package dev.keystamp.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual's code and links true. */
class PagesTest {
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\R(.*?)^ *```");
  private static final Pattern ANY_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
  private static final Pattern ELISION = Pattern.compile("(?m)^\\s*// \\.\\.\\..*$");
  private static final Pattern LINK =
      Pattern.compile("]\\((?![a-z]+:)([^)#\\s]*)(?:#([^)\\s]*))?\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

  @Test
  void everyJavaBlockIsCodeThatTheBuildRuns() {
    List<String> sources =
        Checkout.sourcesThatRun().map(Checkout::read).map(PagesTest::squeeze).toList();
    List<String> blocks = new ArrayList<>();
    List<String> strays = new ArrayList<>();
    for (Path page : Checkout.pages()) {
      for (String block : groups(JAVA_BLOCK, Checkout.read(page))) {
        blocks.add(block);
        if (sources.stream().noneMatch(source -> holds(source, block))) {
          strays.add(Checkout.ROOT.relativize(page) + ":\n" + block);
        }
      }
    }
    assertThat(blocks).isNotEmpty();
    assertThat(strays).as("blocks that are in no test or example").isEmpty();
  }

  @Test
  void aBlockMayLeaveLinesOutButNotChangeOrReorderThem() {
    String source = squeeze("a();\n    b();\n    c();\n");

    assertThat(holds(source, "a();\n// ...\nc();\n")).isTrue();
    assertThat(holds(source, "a();\nc();\n")).isFalse();
    assertThat(holds(source, "c();\n// ...\na();\n")).isFalse();
  }

  @Test
  void everyRelativeLinkLeadsToAFileAndHeading() {
    List<String> broken = new ArrayList<>();
    for (Path page : Checkout.pages()) {
      LINK.matcher(proseOf(page))
          .results()
          .filter(link -> !resolves(page, link.group(1), link.group(2)))
          .forEach(link -> broken.add(Checkout.ROOT.relativize(page) + ": " + link.group()));
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theIndexListsEveryPage() {
    Path index = Checkout.ROOT.resolve("docs/README.md");
    List<Path> linked = groups(LINK, proseOf(index)).stream().map(index::resolveSibling).toList();

    assertThat(Checkout.pages())
        .filteredOn(page -> !page.equals(index) && !linked.contains(page))
        .filteredOn(page -> page.startsWith(Checkout.ROOT.resolve("docs")))
        .isEmpty();
  }

  /** Whether the source has the block's parts in order. Layout and line breaks do not count. */
  private static boolean holds(String squeezedSource, String block) {
    int from = 0;
    for (String part : Stream.of(ELISION.split(block)).map(PagesTest::squeeze).toList()) {
      int at = squeezedSource.indexOf(part, from);
      if (at < 0) {
        return false;
      }
      from = at + part.length();
    }
    return true;
  }

  private static boolean resolves(Path page, String file, String anchor) {
    Path target = file.isEmpty() ? page : page.resolveSibling(file);
    return Files.exists(target)
        && (anchor == null
            || groups(HEADING, proseOf(target)).stream()
                .map(PagesTest::anchorOf)
                .anyMatch(anchor::equals));
  }

  private static String anchorOf(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w\\- ]", "").replace(' ', '-');
  }

  private static String proseOf(Path page) {
    return ANY_BLOCK.matcher(Checkout.read(page)).replaceAll("");
  }

  private static String squeeze(String code) {
    return code.replaceAll("\\s+", "");
  }

  private static List<String> groups(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(found -> found.group(1)).toList();
  }
}
