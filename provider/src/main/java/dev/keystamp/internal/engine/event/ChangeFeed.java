package dev.keystamp.internal.engine.event;

import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.member.Departures;
import dev.keystamp.internal.store.Channels.PublishedChange;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Role;
import java.security.SecureRandom;
import java.util.function.Consumer;

/** A cache's changes as Redis publishes them, for tools that cannot decode keys or values. */
public final class ChangeFeed implements AutoCloseable {
  private final ListenerFeed feed;

  /**
   * Joins the cache's listeners.
   *
   * @param expiries whether Redis is to keep the copies from which it reports expiries
   * @param receiver runs on a connection's thread, and must not block
   */
  public ChangeFeed(
      Scheduler scheduler, Store store, boolean expiries, Consumer<PublishedChange> receiver) {
    long id = new SecureRandom().nextLong() | 1;
    int roles = Role.LISTENER | (expiries ? Role.EXPIRY : 0);
    feed = new ListenerFeed(store, id, new Departures(), scheduler, () -> roles, receiver);
    feed.update();
  }

  @Override
  public void close() {
    feed.close();
  }
}
