package dev.keystamp.contract;

import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.ManagerObserver;
import dev.keystamp.spi.observe.Monitor;
import dev.keystamp.spi.observe.ObservedCache;
import javax.cache.Cache;

/** Listens to the caches of a manager. */
final class Observers {
  private Observers() {}

  static void on(Cache<?, ?> cache, CacheObserver observer) {
    Monitor.of(cache.getCacheManager())
        .observe(
            new ManagerObserver() {
              @Override
              public void opened(ObservedCache opened) {
                opened.observe(observer);
              }

              @Override
              public void closed(ObservedCache closed) {}
            });
  }
}
