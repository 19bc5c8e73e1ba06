package dev.keystamp.internal.config;

import dev.keystamp.internal.config.Setting.Scope;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads settings from environment variables, among which are some that are not meant for us. */
final class Environment {
  private static final Logger LOG = LoggerFactory.getLogger(Environment.class);
  private static final String ORIGIN = "the environment";
  private static final String ROOT = Selector.asVariable(SettingKey.ROOT);
  private static final String DEFAULTS = Selector.asVariable(SettingKey.DEFAULTS);
  private static final String CACHE = Selector.asVariable(SettingKey.CACHE);
  private static final List<String> NAMES =
      Arrays.stream(Setting.values()).map(setting -> Selector.asVariable(setting.key())).toList();

  private Environment() {}

  static SettingsSource read(Map<String, String> variables) {
    SettingsSource source = SettingsSource.of(variables, ORIGIN);
    ServiceLinks links = new ServiceLinks(variables);
    new TreeMap<>(variables)
        .forEach(
            (name, text) -> {
              if (name.startsWith(ROOT) && !links.define(name)) {
                key(name)
                    .ifPresentOrElse(
                        key -> source.add(key, name, text, ORIGIN), () -> unknown(name, source));
              }
            });
    return source;
  }

  private static Optional<SettingKey> key(String name) {
    if (!name.startsWith(CACHE)) {
      return Arrays.stream(Setting.values())
          .filter(setting -> Messages.distance(name, setting.key()) == 0)
          .findFirst()
          .map(setting -> new SettingKey(Selector.ALL, setting));
    }
    String rest = name.substring(CACHE.length());
    return Setting.of(Scope.CACHE).stream()
        .filter(setting -> rest.endsWith("_" + Selector.asVariable(setting.settingName())))
        .max(Comparator.comparingInt(setting -> setting.settingName().length()))
        .map(
            setting -> {
              String cache = rest.substring(0, rest.length() - setting.settingName().length() - 1);
              return new SettingKey(
                  new Selector(Selector.SelectorKind.VARIABLE, Selector.asVariable(cache)),
                  setting);
            });
  }

  /** Refuses what can only be a mistake, and lets the rest pass. */
  private static void unknown(String name, SettingsSource source) {
    if (SettingKey.isPartOfAUrl(name.substring(ROOT.length()))) {
      source.addPartOfAUrl(name);
      return;
    }
    String start = name.startsWith(DEFAULTS) ? DEFAULTS : ROOT;
    List<String> ends =
        NAMES.stream()
            .filter(known -> known.startsWith(start))
            .map(known -> known.substring(start.length()))
            .toList();
    String nearest = start + Messages.nearest(name.substring(start.length()), ends);
    if (name.startsWith(DEFAULTS) || Messages.distance(name, nearest) <= 1) {
      throw SettingKey.unknown(name, ORIGIN, nearest);
    }
    LOG.warn(
        "Ignoring the environment variable {}, which is not a Keystamp setting.",
        Messages.unknownKey(name));
  }
}
