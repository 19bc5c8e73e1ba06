package dev.keystamp.internal.engine;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The open engines of a host, and those who want to hear of them. A watcher hears of each engine's
 * opening once and of its closing once, in that order, and never two things at a time.
 */
public final class OpenCaches {
  private static final Logger LOG = LoggerFactory.getLogger(OpenCaches.class);

  /** Its methods must not block, and must not open or close an engine. */
  public interface Watcher {
    /** The engine is open, and may have been for a while. */
    void opened(CacheEngine<?, ?> engine);

    /** The engine is closed, or no longer watched. */
    void closed(CacheEngine<?, ?> engine);

    /** Nothing more will be heard. */
    void ended();
  }

  private final Set<CacheEngine<?, ?>> open = new LinkedHashSet<>();
  private final Set<Watcher> watchers = new LinkedHashSet<>();
  private boolean hostClosed;

  OpenCaches() {}

  /** Tells the watcher of the engines that are open now, and of all later ones. */
  public synchronized void watch(Watcher watcher) {
    if (hostClosed) {
      watcher.ended();
    } else if (watchers.add(watcher)) {
      open.forEach(watcher::opened);
    }
  }

  /** Tells the watcher to let go of all engines, and nothing after that. */
  public synchronized void unwatch(Watcher watcher) {
    if (watchers.remove(watcher)) {
      open.forEach(watcher::closed);
      watcher.ended();
    }
  }

  synchronized void add(CacheEngine<?, ?> engine) {
    open.add(engine);
    tell(watcher -> watcher.opened(engine));
  }

  synchronized void remove(CacheEngine<?, ?> engine) {
    if (open.remove(engine)) {
      tell(watcher -> watcher.closed(engine));
    }
  }

  synchronized void close() {
    hostClosed = true;
    tell(this::unwatch);
  }

  /** A cache works without its watchers, so their failures are only logged. */
  private void tell(Consumer<Watcher> news) {
    for (Watcher watcher : List.copyOf(watchers)) {
      try {
        news.accept(watcher);
      } catch (RuntimeException e) {
        LOG.warn("Could not update the metrics of a cache", e);
      }
    }
  }
}
