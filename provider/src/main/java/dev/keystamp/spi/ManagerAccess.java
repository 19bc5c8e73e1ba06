package dev.keystamp.spi;

import java.util.concurrent.Executor;
import javax.cache.CacheManager;

/** A cache manager as an integration sees it. It is safe for any number of threads. */
public interface ManagerAccess {
  /**
   * The access to one of Keystamp's managers.
   *
   * @throws IllegalArgumentException if it is another provider's
   */
  static ManagerAccess of(CacheManager manager) {
    return manager.unwrap(ManagerAccess.class);
  }

  /**
   * Opens a cache that belongs to a framework, and {@linkplain CacheAccess#keepJournal starts its
   * journal}. JCache's methods do not list it. The caller closes it. If the manager has a cache
   * with its {@code settingsName}, it takes that one's expiry and settings.
   */
  CacheAccess<Object, Object> open(FrameworkCache cache);

  /**
   * Begins to follow a database transaction. This costs no round trip, and nothing has to be given
   * back unless the transaction changes something.
   *
   * @param startNanos a {@link System#nanoTime} from before the transaction's first statement
   */
  Transaction begin(long startNanos);

  /**
   * Like {@link #begin}, for a transaction that began nobody knows when. What it loads is stored
   * only if the journal shows no change of the key in its whole span, which is a minute.
   */
  Transaction beginUnknown();

  /** Threads on which code that must not block can make the calls that have no other form. */
  Executor executor();
}
