package dev.keystamp.internal.engine;

import dev.keystamp.internal.engine.fleet.FleetAnswer.KeyMemory;
import dev.keystamp.internal.engine.fleet.FleetMember;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.observe.CacheReport;
import java.util.ArrayList;
import java.util.List;

/** Shows a manager to the fleet. */
record AnsweringManager(ManagerRuntime runtime) implements FleetMember.Manager {
  @Override
  public long id() {
    return runtime.id();
  }

  @Override
  public String name() {
    return runtime.name();
  }

  @Override
  public boolean onRoster() {
    return runtime.roster().joined();
  }

  @Override
  public List<CacheReport> reports() {
    return caches().stream().map(ObservedEngine::report).toList();
  }

  @Override
  public List<KeyMemory> memoriesOf(String cache, List<String> keys) {
    List<KeyMemory> memories = new ArrayList<>();
    for (CacheEngine<?, ?> engine : runtime.engines().all()) {
      if (engine.name().equals(cache) && engine.store().opened()) {
        for (String text : keys) {
          RedisKey key = engine.store().keyOf(Bytes.of(text));
          memories.add(new KeyMemory(text, key.partition().changes().recall(key)));
        }
      }
    }
    return memories;
  }

  @Override
  public void endPeriod() {
    caches().forEach(ObservedEngine::endPeriod);
  }

  private List<ObservedEngine> caches() {
    return runtime.engines().all().stream().map(ObservedEngine::new).toList();
  }
}
