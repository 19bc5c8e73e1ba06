package dev.keystamp.internal.engine;

import dev.keystamp.internal.store.Servers;
import dev.keystamp.spi.observe.Fleet;
import dev.keystamp.spi.observe.Health;
import dev.keystamp.spi.observe.ManagerObserver;
import dev.keystamp.spi.observe.Monitor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.cache.CacheException;

/** Shows a manager to metrics and health checks. */
public record ManagerMonitor(ManagerRuntime runtime) implements Monitor {
  @Override
  public void observe(ManagerObserver observer) {
    runtime.engines().observe(observer);
  }

  @Override
  public void stopObserving(ManagerObserver observer) {
    runtime.engines().stopObserving(observer);
  }

  @Override
  public Health health() {
    Servers servers = new Servers(runtime.transport());
    Map<String, Integer> masters = Map.of();
    try {
      masters = servers.masters();
      masters.values().forEach(servers::ping);
      return new Health(List.copyOf(masters.keySet()), Optional.empty());
    } catch (CacheException e) {
      return new Health(List.copyOf(masters.keySet()), Optional.of(String.valueOf(e.getMessage())));
    }
  }

  @Override
  public Fleet fleet(Duration patience) {
    return runtime.fleet().survey(patience);
  }

  @Override
  public boolean breakerOpen() {
    return runtime.transport().breakerOpen();
  }
}
