package dev.keystamp.internal.inspect;

import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.event.ChangeFeed;
import dev.keystamp.internal.store.Channels;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Event;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.TouchOps.Ping;
import dev.keystamp.internal.transport.Subscription;
import dev.keystamp.spi.inspect.Watch;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Follows a cache's changes without decoding their keys or values. */
final class ChangeWatch implements Watch {
  private final StoredCache cache;
  private final ChangeFeed feed;
  private List<Long> epochs;

  ChangeWatch(StoredCache cache, Scheduler scheduler, boolean expiries, Consumer<Change> receiver) {
    this.cache = cache;
    rehearse(cache.store());
    epochs = epochs();
    feed =
        new ChangeFeed(
            scheduler,
            cache.store(),
            expiries,
            change -> {
              // Once any listener has asked for expiries, all get them.
              if (expiries || change.kind() != Event.EXPIRED) {
                receiver.accept(changeOf(change));
              }
            });
  }

  /** A feed retries in silence, so what it needs is tried here first. */
  private static void rehearse(Store store) {
    Partition first = store.partitions().get(0);
    store.write(List.of(new Ping(first))).get(0).orThrow();
    try (Subscription trial = store.channels().changes(first, change -> {})) {
      if (!trial.awaitActive(store.timeout())) {
        throw new RedisSetupException(
            "Redis did not confirm a subscription to the cache's channel.", null, false);
      }
    }
  }

  private static Change changeOf(Channels.PublishedChange change) {
    Kind kind =
        switch (change.kind()) {
          case Event.CREATED -> Kind.CREATED;
          case Event.UPDATED -> Kind.UPDATED;
          case Event.REMOVED -> Kind.REMOVED;
          default -> Kind.EXPIRED;
        };
    Envelope record = change.value();
    return new Change(
        kind,
        StoredCache.keyIn(change.redisKey()),
        record == null
            ? null
            : new Value(
                record.version(), record.bytes().length, StoredEntries.classNameOf(record)));
  }

  @Override
  public boolean clearedSinceAsked() {
    List<Long> before = epochs;
    List<Long> after = epochs();
    epochs = after;
    return IntStream.range(0, after.size())
        .anyMatch(i -> before.get(i) != 0 && !before.get(i).equals(after.get(i)));
  }

  private List<Long> epochs() {
    return cache.controls().stream().map(Control::epoch).toList();
  }

  @Override
  public void close() {
    feed.close();
  }
}
