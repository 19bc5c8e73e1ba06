package dev.keystamp.spring.internal.boot;

import dev.keystamp.spi.SettingDescription;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns the spellings that Boot allows into the provider's: {@code maxEntries} and {@code
 * max_entries} into {@code max-entries}. A cache's name stays as it is. So does a key that ends in
 * no setting, for the provider to refuse.
 */
final class RelaxedKeys {
  private static final Pattern KEY = Pattern.compile("(?i)keystamp\\.");
  private static final Pattern LIST_ITEM = Pattern.compile("\\[\\d+]$");
  private static final Pattern SECTION =
      Pattern.compile("(?i)keystamp\\.(defaults|cache|tls|sentinel)");

  /** In Boot, brackets are how one writes a star at all, so they do not make it literal. */
  private static final Pattern BRACKETED_WILDCARD =
      Pattern.compile("(?is)^keystamp\\.cache\\.?\\[(.*\\*)]\\.");

  private record Ending(String name, Pattern relaxed) {}

  private static final List<Ending> ENDINGS =
      SettingDescription.all().stream()
          .map(SettingDescription::name)
          .sorted(Comparator.comparingInt(String::length).reversed())
          .map(name -> new Ending(name, endingIn(name)))
          .toList();

  private RelaxedKeys() {}

  private static Pattern endingIn(String setting) {
    return Pattern.compile(
        "(?i)(?<=[._])" + setting.replace("-", "[-_]?").replace(".", "[._]") + "$");
  }

  static boolean isKey(String written) {
    return KEY.matcher(written).lookingAt();
  }

  static boolean isVariable(String written) {
    return written.startsWith("KEYSTAMP_");
  }

  static boolean isListItem(String written) {
    return LIST_ITEM.matcher(written).find();
  }

  /** A YAML heading with nothing under it arrives as an empty value. */
  static boolean isSection(String written) {
    return SECTION.matcher(written).lookingAt()
        && ENDINGS.stream().noneMatch(ending -> ending.relaxed().matcher(written).find());
  }

  static String key(String written) {
    String key = LIST_ITEM.matcher(written).replaceFirst("");
    return respell(
        BRACKETED_WILDCARD.matcher(key).replaceFirst("keystamp.cache.$1."), name -> name);
  }

  static String variable(String written) {
    return respell(written, RelaxedKeys::asVariable);
  }

  /** A key as a variable spells it. Brackets have no part in that. */
  static String asVariable(String key) {
    return key.replaceFirst("\\.?\\[(.*)]", ".$1")
        .toUpperCase(Locale.ROOT)
        .replaceAll("[^A-Z0-9]", "_");
  }

  private static String respell(String key, UnaryOperator<String> spelling) {
    for (Ending ending : ENDINGS) {
      Matcher found = ending.relaxed().matcher(key);
      if (found.find()) {
        return key.substring(0, found.start()) + spelling.apply(ending.name());
      }
    }
    return key;
  }
}
