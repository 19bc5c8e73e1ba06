package dev.keystamp.internal.config;

import java.util.regex.Pattern;

/**
 * The settings {@code keystamp.follow}. A text that is not set is empty.
 *
 * @param enabled whether a framework's caches are followed without naming their tables
 */
public record FollowedDatabase(boolean enabled, String url, String user, String password) {
  private static final Pattern SUPPORTED =
      Pattern.compile("(?s)jdbc:(postgresql|mariadb|mysql):.*");

  static FollowedDatabase of(MergedSettings merged) {
    String url = merged.get(Setting.FOLLOW_URL, String::strip);
    if (!url.isEmpty() && !SUPPORTED.matcher(url).matches()) {
      throw merged
          .get(Setting.FOLLOW_URL)
          .invalid("expected jdbc:postgresql://host/database, or the like for mariadb or mysql");
    }
    return new FollowedDatabase(
        merged.isSet(Setting.FOLLOW_ENABLED)
            ? merged.get(Setting.FOLLOW_ENABLED, Parsers::bool)
            : !url.isEmpty(),
        url,
        merged.get(Setting.FOLLOW_USER, String::strip),
        merged.get(Setting.FOLLOW_PASSWORD, text -> text));
  }

  @Override
  public String toString() {
    return "keystamp.follow";
  }
}
