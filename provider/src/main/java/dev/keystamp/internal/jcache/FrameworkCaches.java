package dev.keystamp.internal.jcache;

import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import dev.keystamp.internal.engine.tx.EngineTransaction;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.FrameworkCache;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import javax.cache.expiry.ExpiryPolicy;

/** A manager as integrations see it, and the caches that they have opened through it. */
final class FrameworkCaches implements ManagerAccess {
  private final RedisCacheManager manager;
  private final ManagerRuntime runtime;
  private final Set<CacheEngine<?, ?>> open = ConcurrentHashMap.newKeySet();

  FrameworkCaches(RedisCacheManager manager, ManagerRuntime runtime) {
    this.manager = manager;
    this.runtime = runtime;
  }

  @Override
  public CacheAccess<Object, Object> open(FrameworkCache cache) {
    RedisCache<?, ?> namesake = manager.find(cache.settingsName());
    KeystampConfiguration<?, ?> given =
        namesake == null ? new KeystampConfiguration<>() : namesake.snapshot();
    Map<String, String> overrides = new HashMap<>(given.getSettings());
    overrides.put(
        "schema",
        runtime.settings().cache(cache.settingsName(), overrides).schema() + cache.shape());
    // A grace would only take reads off their fast path: a transaction's loads cannot use it.
    overrides.put("stale-if-error", "0");
    ExpiryPolicy policy = given.getExpiryPolicyFactory().create();
    CacheEngine<Object, Object> engine =
        new CacheEngine<>(
            runtime,
            new CacheDefinition<>(
                cache.name(),
                Object.class,
                Object.class,
                runtime.settings().cache(cache.settingsName(), overrides),
                List.of(),
                policy,
                null,
                null,
                cache.oneClock() ? Purpose.TRANSACTIONS_ON_ONE_CLOCK : Purpose.TRANSACTIONS));
    open.add(engine);
    CacheAccess<Object, Object> access = engine.access(() -> close(engine));
    try {
      access.keepJournal();
    } catch (RuntimeException e) {
      access.close();
      throw e;
    }
    return access;
  }

  @Override
  public Transaction begin(long startNanos) {
    return new EngineTransaction(OptionalLong.of(startNanos), runtime.scheduler());
  }

  @Override
  public Transaction beginUnknown() {
    return new EngineTransaction(OptionalLong.empty(), runtime.scheduler());
  }

  @Override
  public Executor executor() {
    return runtime.scheduler().executor(Lane.CALLS);
  }

  private void close(CacheEngine<?, ?> engine) {
    if (open.remove(engine)) {
      engine.async().close();
      engine.close();
    }
  }

  void close() {
    open.forEach(this::close);
  }
}
