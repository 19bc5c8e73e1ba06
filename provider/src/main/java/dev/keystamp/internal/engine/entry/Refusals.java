package dev.keystamp.internal.engine.entry;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns, once for each class, of keys and values that a cache passes over without throwing. */
public final class Refusals {
  private static final Logger LOG = LoggerFactory.getLogger(Refusals.class);
  private static final int MAX_WARNINGS = 100;

  private final String cache;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  public Refusals(String cache) {
    this.cache = cache;
  }

  public void ofKey(Object key, RuntimeException cause) {
    warn("a key of " + key.getClass().getName(), cause);
  }

  public void ofValue(Object value, RuntimeException cause) {
    warn("a value of " + value.getClass().getName(), cause);
  }

  private void warn(String what, RuntimeException cause) {
    if (warned.size() < MAX_WARNINGS && warned.add(what)) {
      LOG.warn(
          "Cache '{}' cannot store {}, so such calls go uncached: {}. Others like it are not logged.",
          cache,
          what,
          cause.getMessage());
    }
  }
}
