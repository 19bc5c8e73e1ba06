package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One cache's shared loads, each until Redis has answered its fill. */
final class SharedLoads {
  private final Map<Leases.LeaseId, SharedLoad> running = new ConcurrentHashMap<>();
  private final WakeUps wakeUps;

  SharedLoads(WakeUps wakeUps) {
    this.wakeUps = wakeUps;
  }

  @Nullable SharedLoad under(Leases.LeaseId token) {
    return running.get(token);
  }

  /**
   * Starts a shared load and returns it, or returns the one that another caller has just started.
   */
  SharedLoad begin(Leases.LeaseId token, SharedLoad shared) {
    SharedLoad other = running.putIfAbsent(token, shared);
    if (other != null) {
      return other;
    }
    CompletableFuture<?> unused = shared.confirmed.thenRun(() -> running.remove(token, shared));
    // A caller that heard of the token a moment ago has taken it for another JVM's.
    wakeUps.wake(token.redisKey());
    return shared;
  }
}
