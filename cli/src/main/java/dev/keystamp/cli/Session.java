package dev.keystamp.cli;

import dev.keystamp.internal.engine.ManagerRuntime;
import java.io.InputStream;

/** What a command works with. */
record Session(
    ManagerRuntime host, Redis redis, ClassLoader loader, InputStream in, Terminal terminal) {

  String prefix() {
    return host.settings().prefix();
  }

  /** Opens a cache that Redis knows, so that a misspelt name is not taken for an empty cache. */
  StoredCache existing(String name) {
    StoredCache cache = new StoredCache(this, name);
    if (cache.controls().stream().allMatch(control -> control.epoch() == 0)) {
      cache.close();
      throw new Failure(
          Exit.NEGATIVE,
          "Redis has no cache '%s' under the prefix '%s'. See: keystamp list"
              .formatted(name, prefix()));
    }
    return cache;
  }
}
