package dev.keystamp.cdc.internal.db;

import dev.keystamp.spi.inspect.Finding;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import javax.cache.CacheException;

/** Something that the user has to mend before the database, or one cache, can be followed. */
public final class Obstacle extends RuntimeException {
  /** The name of the check in all findings. */
  public static final String CHECK = "follow";

  private static final long serialVersionUID = 1L;

  private final transient List<Finding> findings;

  public Obstacle(String message, String advice) {
    this(List.of(Finding.fail(CHECK, message, advice)));
  }

  public Obstacle(List<Finding> findings) {
    super(findings.get(0).message(), null, false, false);
    this.findings = findings;
  }

  public List<Finding> findings() {
    return findings;
  }

  /**
   * Describes any failure, in words that stay the same while it lasts, so that it is logged once.
   */
  public static List<Finding> findingsOf(Throwable failure) {
    if (failure instanceof Obstacle obstacle) {
      return obstacle.findings;
    }
    if (failure instanceof CacheException) {
      return List.of(
          Finding.fail(
              CHECK,
              "The follower cannot invalidate: " + wordsOf(failure),
              "Give it the applications' settings for Redis."));
    } else if (failure instanceof LinkageError) {
      return List.of(
          Finding.fail(
              CHECK,
              "The connector cannot run: " + failure + ".",
              "Use one version of all of Debezium's jars, and one of Kafka's."));
    }
    Throwable cause = failure;
    while (!(cause instanceof SQLException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return List.of(
        Finding.fail(
            CHECK,
            "The database cannot be followed: " + wordsOf(cause),
            "If this lasts, check the database, and keystamp.follow.url, .user and .password."));
  }

  static String wordsOf(Throwable failure) {
    String words = Objects.toString(failure.getMessage(), failure.getClass().getName());
    return words.lines().findFirst().orElse("").replaceAll("\\(conn=\\d+\\) |\\.$", "") + ".";
  }
}
