package dev.keystamp.internal.engine.outage;

import dev.keystamp.internal.config.CacheSettings.OnOutage;
import dev.keystamp.internal.transport.TransportException;
import org.jspecify.annotations.Nullable;

/** Says which failures a cache's callers see, as its setting {@code on-outage} asks. */
public record OutagePolicy(OnOutage onOutage) {
  /** Lets a failed read count as a miss, or throws. */
  public void excuseRead(TransportException failure) {
    if (onOutage == OnOutage.THROW || failure.kind() != TransportException.Kind.OUTAGE) {
      throw failure;
    }
  }

  /** Whether a blind write that failed returns all the same. A full Redis has no failure. */
  public boolean excusesWrite(@Nullable TransportException failure) {
    return onOutage == OnOutage.CONTINUE
        && (failure == null || failure.kind() == TransportException.Kind.OUTAGE);
  }

  /** Lets a blind write return in spite of its failure, if it has one, or throws. */
  public void excuseWrite(@Nullable TransportException failure) {
    if (failure != null && !excusesWrite(failure)) {
      throw failure;
    }
  }
}
