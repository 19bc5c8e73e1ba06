package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One cache's flights, each until Redis has answered its fill. */
final class Flights {
  private final Map<Leases.Token, Flight> running = new ConcurrentHashMap<>();
  private final WakeUps wakeUps;

  Flights(WakeUps wakeUps) {
    this.wakeUps = wakeUps;
  }

  @Nullable Flight under(Leases.Token token) {
    return running.get(token);
  }

  /** Starts a flight and returns it, or returns the one that another caller has just started. */
  Flight begin(Leases.Token token, Flight flight) {
    Flight other = running.putIfAbsent(token, flight);
    if (other != null) {
      return other;
    }
    CompletableFuture<?> unused = flight.confirmed.thenRun(() -> running.remove(token, flight));
    // A caller that heard of the token a moment ago has taken it for another JVM's.
    wakeUps.wake(token.redisKey());
    return flight;
  }
}
