package dev.keystamp.internal.transport;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What has been heard from a master. Times are the scheduler's.
 *
 * @param identity what it last said about itself, or null if it has not been reached yet
 * @param askedAt when the last question that it answered was sent
 * @param silenceEndedAt when it last answered after it had been out of reach, replaced, or unheard
 *     for half a time-out longer than usual; empty if that has never happened
 */
public record Contact(
    @Nullable ServerIdentity identity, long askedAt, OptionalLong silenceEndedAt) {
  public static final Contact NONE = new Contact(null, 0, OptionalLong.empty());

  /** Whether it has answered before, but no question from this moment on. */
  public boolean unheardSince(long moment) {
    return identity != null && askedAt - moment < 0;
  }

  public boolean silenceEndedAfter(long moment) {
    return silenceEndedAt.isPresent() && silenceEndedAt.getAsLong() - moment > 0;
  }
}
