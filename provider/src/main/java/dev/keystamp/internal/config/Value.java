package dev.keystamp.internal.config;

import java.util.function.Function;
import javax.cache.CacheException;

/**
 * A setting's text, with what an error must say about it.
 *
 * @param setting the setting
 * @param key the key as the user wrote it
 * @param text the value as the user wrote it
 * @param origin where it was written
 */
record Value(Setting setting, String key, String text, String origin) {

  static Value defaultOf(Setting setting) {
    return new Value(setting, setting.key(), setting.defaultValue(), "the defaults");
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
