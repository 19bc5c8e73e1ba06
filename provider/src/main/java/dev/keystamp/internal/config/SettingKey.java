package dev.keystamp.internal.config;

import dev.keystamp.internal.config.Selector.SelectorKind;
import dev.keystamp.internal.config.Setting.Scope;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.CacheException;

/** What a property key means: a setting, and the caches it is for. Only cache names have case. */
record SettingKey(Selector selector, Setting setting) {
  static final String ROOT = "keystamp.";
  static final String DEFAULTS = ROOT + "defaults.";
  static final String CACHE = ROOT + "cache.";

  private static final Pattern BRACKETED =
      Pattern.compile("(?is)keystamp\\.cache\\.?\\[(.*)]\\.([^]]*)");
  private static final Pattern ENDS_LIKE_A_GROUP = Pattern.compile("(?is).*\\.(near|load|lease)");

  /** What other Redis clients call the parts of an address. */
  private static final Pattern PART_OF_A_URL =
      Pattern.compile("(?i)((redis|cluster|sentinel)[._-])?(hosts?|port|address|nodes|ssl)");

  static boolean isOurs(String key) {
    return startsWith(key, ROOT);
  }

  static boolean isPartOfAUrl(String bareName) {
    return PART_OF_A_URL.matcher(bareName).matches();
  }

  /** Reads a full key, or throws an error that names the nearest valid one. */
  static SettingKey parse(String key, String origin) {
    Matcher bracketed = BRACKETED.matcher(key);
    if (bracketed.matches()) {
      Selector exact = new Selector(SelectorKind.EXACT, bracketed.group(1));
      return new SettingKey(exact, cacheSetting(key, bracketed.start(2), origin));
    }
    if (startsWith(key, DEFAULTS)) {
      return new SettingKey(Selector.ALL, cacheSetting(key, DEFAULTS.length(), origin));
    }
    if (startsWith(key, CACHE)) {
      return ofNamedCache(key, origin);
    }
    return Setting.named(Scope.MANAGER, isOurs(key) ? key.substring(ROOT.length()) : "")
        .map(setting -> new SettingKey(Selector.ALL, setting))
        .orElseThrow(() -> unknown(key, origin, nearest(key)));
  }

  /** The cache setting whose bare name is the rest of the key from {@code start}. */
  static Setting cacheSetting(String key, int start, String origin) {
    String name = key.substring(start);
    return Setting.named(Scope.CACHE, name).orElseThrow(() -> notOfACache(key, start, origin));
  }

  private static CacheException notOfACache(String key, int start, String origin) {
    String name = key.substring(start);
    return Setting.named(Scope.MANAGER, name)
        .map(
            setting ->
                invalid(key, origin, "this is a setting of the whole manager, " + setting.key()))
        .orElseGet(
            () ->
                unknown(
                    key, origin, key.substring(0, start) + Messages.nearest(name, cacheNames())));
  }

  /** The cache setting with the longest name that ends the text, after a separator. */
  private static Optional<Setting> longestEnding(String text) {
    return Setting.of(Scope.CACHE).stream()
        .filter(setting -> endsWith(text, "." + setting.settingName()))
        .max(Comparator.comparingInt(setting -> setting.settingName().length()));
  }

  private static SettingKey ofNamedCache(String key, String origin) {
    String rest = key.substring(CACHE.length());
    if (Setting.named(Scope.CACHE, rest).isPresent()) {
      throw invalid(
          key,
          origin,
          "it names no cache. Write " + DEFAULTS + rest + " or " + CACHE + "<name>." + rest);
    }
    Setting setting = longestEnding(rest).orElseThrow(() -> unknownForCache(key, origin));
    String name = rest.substring(0, rest.length() - setting.settingName().length() - 1);
    if (ENDS_LIKE_A_GROUP.matcher(name).matches()) {
      String group = name.substring(name.lastIndexOf('.') + 1);
      throw invalid(
          key,
          origin,
          "there is no setting "
              + group
              + "."
              + setting.settingName()
              + ". If the cache's name ends in ."
              + group
              + ", write "
              + CACHE
              + "["
              + Messages.printable(name)
              + "]."
              + setting.settingName());
    }
    int star = name.indexOf('*');
    if (name.isEmpty() || (star >= 0 && star < name.length() - 1)) {
      throw invalid(
          key,
          origin,
          "a cache's name cannot be empty, and * may only end it. A name in [brackets] is taken literally");
    }
    return new SettingKey(
        star < 0
            ? new Selector(SelectorKind.EXACT, name)
            : new Selector(SelectorKind.PREFIX, name.substring(0, star)),
        setting);
  }

  private static CacheException unknownForCache(String key, String origin) {
    int last = key.lastIndexOf('.') + 1;
    if (last == CACHE.length()) {
      return invalid(
          key,
          origin,
          "expected "
              + CACHE
              + "<name>.<setting>. In a file, put a backslash before a colon, space or = in the name");
    }
    int previous = key.lastIndexOf('.', last - 2) + 1;
    int start =
        previous > CACHE.length() && fit(key.substring(previous)) <= fit(key.substring(last))
            ? previous
            : last;
    return notOfACache(key, start, origin);
  }

  private static double fit(String name) {
    return Messages.unlikeness(name, Messages.nearest(name, cacheNames()));
  }

  /** The valid key that an invalid one most resembles. */
  static String nearest(String key) {
    String bare = key.replaceFirst("(?i)^keystamp[._-]", "");
    if (isPartOfAUrl(bare)) {
      return Setting.URL.key();
    }
    Matcher named = Pattern.compile("(?i)(?:^|\\.)caches?\\.(.+)").matcher(bare);
    if (named.find() && longestEnding(named.group(1)).isPresent()) {
      return CACHE + named.group(1);
    }
    return Arrays.stream(Setting.values())
        .min(Comparator.comparingDouble(setting -> unlikeness(key, bare, setting)))
        .orElseThrow()
        .key();
  }

  private static double unlikeness(String key, String bare, Setting setting) {
    String last = bare.substring(bare.lastIndexOf('.') + 1);
    double ofName =
        Math.min(
            Messages.unlikeness(bare, setting.settingName()),
            Messages.unlikeness(last, setting.settingName()) + 0.2);
    return Messages.distance(key, setting.key()) <= 2
        ? Math.min(ofName, Messages.unlikeness(key, setting.key()))
        : ofName;
  }

  static CacheException unknown(String key, String origin, String nearest) {
    return new CacheException(
        "Unknown setting "
            + Messages.unknownKey(key)
            + " in "
            + origin
            + ". The nearest valid one is "
            + Messages.unknownKey(nearest)
            + ".");
  }

  private static CacheException invalid(String key, String origin, String problem) {
    return new CacheException(
        "Invalid key " + Messages.unknownKey(key) + " in " + origin + ": " + problem + ".");
  }

  private static List<String> cacheNames() {
    return Setting.of(Scope.CACHE).stream().map(Setting::settingName).toList();
  }

  private static boolean startsWith(String text, String start) {
    return text.regionMatches(true, 0, start, 0, start.length());
  }

  private static boolean endsWith(String text, String end) {
    return text.regionMatches(true, text.length() - end.length(), end, 0, end.length());
  }
}
