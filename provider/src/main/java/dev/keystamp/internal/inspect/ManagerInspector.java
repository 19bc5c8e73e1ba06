package dev.keystamp.internal.inspect;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.spi.inspect.CacheUsage;
import dev.keystamp.spi.inspect.Finding;
import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.Inspector;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Shows the caches under a manager's prefix to a tool. */
public record ManagerInspector(KeystampCacheManager manager, ManagerRuntime runtime)
    implements Inspector {
  @Override
  public String prefix() {
    return runtime.settings().prefix();
  }

  @Override
  public Optional<InspectedCache> open(String name) {
    StoredCache cache = new StoredCache(runtime, name);
    if (cache.controls().stream().anyMatch(control -> control.epoch() != 0)) {
      return Optional.of(cache);
    }
    cache.close();
    return Optional.empty();
  }

  @Override
  public List<CacheUsage> survey(SurveyProgress progress) {
    try (Survey survey = new Survey(runtime)) {
      return survey.run(progress);
    }
  }

  @Override
  public boolean diagnose(Consumer<Finding> findings) {
    return new Doctor(manager, runtime, findings).run();
  }
}
