package dev.keystamp.internal.transport.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Notices that this JVM has stood still, as in a long garbage collection. It may then have missed a
 * failover, so what it knows of the master counts again only after a survey that began later.
 */
final class Pauses {
  static final long BEAT_NANOS = MILLISECONDS.toNanos(50);

  /** A shorter pause, added to the time between surveys, still fits into the others' handover. */
  private static final long LONG_NANOS = MILLISECONDS.toNanos(150);

  private volatile long beatAt;
  private volatile long lastEndedAt;
  private volatile long surveyedFrom;

  Pauses(long now) {
    beatAt = now;
    lastEndedAt = now;
    surveyedFrom = now;
  }

  /** Takes a sign of life, which one thread gives regularly. Tells whether a pause has ended. */
  boolean beat(long now) {
    boolean paused = now - beatAt > LONG_NANOS;
    if (paused) {
      lastEndedAt = now;
    }
    beatAt = now;
    return paused;
  }

  void surveyed(long began) {
    surveyedFrom = began;
  }

  /** Also true for a thread that wakes before the one that beats. */
  boolean mayHaveMissedNews(long now) {
    return now - beatAt > LONG_NANOS || surveyedFrom - lastEndedAt < 0;
  }
}
