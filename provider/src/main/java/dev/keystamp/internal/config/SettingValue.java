package dev.keystamp.internal.config;

import java.util.function.Function;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A setting's text, with what an error must say about it.
 *
 * @param setting the setting
 * @param key the key as the user wrote it
 * @param text the value as the user wrote it
 * @param origin where it was written
 * @param instance an object that was given in place of a class's name, which is then the text
 */
record SettingValue(
    Setting setting, String key, String text, String origin, @Nullable Object instance) {

  SettingValue(Setting setting, String key, String text, String origin) {
    this(setting, key, text, origin, null);
  }

  static SettingValue defaultOf(Setting setting) {
    return new SettingValue(setting, setting.key(), setting.defaultValue(), "the defaults");
  }

  /** Parses the text with a function that explains a refusal in an IllegalArgumentException. */
  <T> T as(Function<String, T> parser) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      throw invalid(String.valueOf(e.getMessage()));
    }
  }

  boolean isEmpty() {
    return text.isEmpty();
  }

  /** Throws if both this and the other are given. */
  void exclude(SettingValue other) {
    if (!isEmpty() && !other.isEmpty()) {
      throw invalid("there is also " + other + ". Keep one");
    }
  }

  CacheException invalid(String problem) {
    String shown = setting.isSecret() ? "" : " = " + Messages.value(text);
    return new CacheException(
        "Invalid " + Messages.printable(key) + shown + " in " + origin + ": " + problem + ".");
  }

  /** Names the key and its source, and never the text. */
  @Override
  public String toString() {
    return Messages.printable(key) + " in " + origin;
  }
}
