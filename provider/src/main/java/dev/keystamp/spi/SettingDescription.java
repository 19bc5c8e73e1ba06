package dev.keystamp.spi;

import dev.keystamp.internal.config.Durations;
import dev.keystamp.internal.config.Setting;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * One of Keystamp's settings, for a framework that lists, completes or respells them.
 *
 * @param name the bare name, such as {@code near.max-entries}
 * @param key the full key; for a cache's setting, the one that applies to every cache
 * @param perCache whether it can be set for each cache, and not only for the manager
 * @param type the kind of value, such as {@code DURATION}, {@code BOOLEAN} or {@code CHOICE}
 * @param defaultValue the default as a user would write it; empty if there is none
 * @param description one sentence of plain text
 * @param choices the values of a {@code CHOICE}
 * @param secret whether the value may hold a password, and so must never be shown
 */
public record SettingDescription(
    String name,
    String key,
    boolean perCache,
    String type,
    String defaultValue,
    String description,
    List<String> choices,
    boolean secret) {

  /** All settings, in the order of the manual. */
  public static List<SettingDescription> all() {
    return Arrays.stream(Setting.values()).map(SettingDescription::of).toList();
  }

  /**
   * Reads the life of an entry as a setting would, such as {@code 10m}, for an annotation.
   *
   * @throws IllegalArgumentException with the reason, unless it is a positive duration
   */
  public static Duration life(String text) {
    return Durations.life(text);
  }

  private static SettingDescription of(Setting setting) {
    return new SettingDescription(
        setting.settingName(),
        setting.key(),
        setting.scope() == Setting.Scope.CACHE,
        setting.type().name(),
        setting.defaultValue(),
        setting.description(),
        setting.choices(),
        setting.isSecret());
  }
}
