package dev.keystamp.internal.engine.outage;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.CacheSettings.OnOutage;
import org.jspecify.annotations.Nullable;

/** Says which failures a cache's callers see, as its setting {@code on-outage} asks. */
public record OutagePolicy(OnOutage onOutage) {
  /** Whether a failed read counts as a miss, and a failed fill as none. */
  public boolean excusesRead(RedisAccessException failure) {
    return onOutage != OnOutage.THROW && !(failure instanceof RedisSetupException);
  }

  /** Lets such a call go on in spite of its failure, if it has one, or throws. */
  public void excuseRead(@Nullable RedisAccessException failure) {
    if (failure != null && !excusesRead(failure)) {
      throw failure;
    }
  }

  /** Whether a blind write that failed returns all the same. A full Redis has no failure. */
  public boolean excusesWrite(@Nullable RedisAccessException failure) {
    return onOutage == OnOutage.CONTINUE
        && (failure == null || failure instanceof RedisUnavailableException);
  }

  /** Lets a blind write return in spite of its failure, if it has one, or throws. */
  public void excuseWrite(@Nullable RedisAccessException failure) {
    if (failure != null && !excusesWrite(failure)) {
      throw failure;
    }
  }
}
