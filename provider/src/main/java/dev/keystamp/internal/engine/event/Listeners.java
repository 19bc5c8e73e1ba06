package dev.keystamp.internal.engine.event;

import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.member.Departures;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.Channels.PublishedChange;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.layout.Role;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/**
 * A cache's listeners. A synchronous one hears of this JVM's changes on the writer's thread. All
 * other events go through the listener's mailbox.
 */
public final class Listeners<K, V> {
  /** How long one commit waits for older events from other JVMs to go first. */
  private static final Duration ORDER_WAIT = Duration.ofSeconds(1);

  private final CacheDefinition<K, V> definition;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Scheduler scheduler;
  private final long id;
  private final ListenerFeed feed;
  private final List<Registration<K, V>> registrations = new CopyOnWriteArrayList<>();
  private final EventOrder order = new EventOrder(this::post);
  private volatile int roles;

  public Listeners(
      CacheDefinition<K, V> definition,
      Store store,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Departures departures,
      Scheduler scheduler,
      long id) {
    this.definition = definition;
    this.codec = codec;
    this.statistics = statistics;
    this.scheduler = scheduler;
    this.id = id;
    this.feed = new ListenerFeed(store, id, departures, scheduler, () -> roles, this::receive);
  }

  /** Adds a listener, whose events name this cache as their source. */
  public void add(CacheEntryListenerConfiguration<K, V> configuration, Cache<K, V> source) {
    registrations.add(new Registration<>(configuration, source, codec, statistics, scheduler));
    update();
  }

  /** Removes and closes a listener. */
  public void remove(CacheEntryListenerConfiguration<K, V> configuration) {
    for (Registration<K, V> registration : List.copyOf(registrations)) {
      if (registration.configuration.equals(configuration) && registrations.remove(registration)) {
        update();
        registration.close();
      }
    }
  }

  private void update() {
    synchronized (registrations) {
      roles = registrations.stream().mapToInt(Registration::role).reduce(0, (a, b) -> a | b);
    }
    feed.update();
  }

  public boolean any() {
    return roles != 0;
  }

  public boolean wantOldValues() {
    return (roles & Role.OLD_VALUES) != 0;
  }

  /** Takes the turns that a commit needs. The caller ends them. */
  public List<EventOrder.KeyTurn> takeTurns(List<RedisKey> keys) {
    return order.take(
        keys.stream().map(RedisKey::bytes).toList(), definition.settings().lease().dividedBy(2));
  }

  /** Tells all listeners, and returns the first failure of a synchronous one. */
  public @Nullable RuntimeException tell(List<EntryChange> changes) {

    RuntimeException failure = null;
    Deadline deadline = Deadline.after(ORDER_WAIT);
    for (EntryChange event : changes) {
      for (Registration<K, V> registration : registrations) {
        try {
          if (registration.hears(event.kind())) {
            tell(registration, event, deadline);
          }
        } catch (RuntimeException e) {
          if (failure == null) {
            failure =
                e instanceof CacheEntryListenerException ? e : new CacheEntryListenerException(e);
          }
        }
      }
    }
    return failure;
  }

  private void tell(Registration<K, V> registration, EntryChange event, Deadline deadline) {
    Bytes key = event.redisKey().bytes();
    if (feed.connected(event.redisKey().partition())) {
      order.awaitEcho(key, deadline);
    }
    if (registration.configuration.isSynchronous()) {
      registration.mailbox.awaitDelivery(key, deadline);
      registration.deliver(event);
    } else {
      registration.mailbox.offer(event, definition.settings().lease());
    }
  }

  private void receive(PublishedChange change) {
    if (change.writer() == id) {
      order.echo(change.redisKey().bytes());
      return;
    }
    Payload value = ownSchema(change.value());
    if (value == null && change.value() != null) {
      return;
    }
    order.pass(new EntryChange(change.kind(), change.redisKey(), value, ownSchema(change.old())));
  }

  private void post(EntryChange event) {
    for (Registration<K, V> registration : registrations) {
      if (registration.hears(event.kind())) {
        registration.mailbox.offer(event, Duration.ZERO);
      }
    }
  }

  private @Nullable Payload ownSchema(@Nullable Envelope envelope) {
    return envelope != null && envelope.schema() == codec.schema() ? Payload.of(envelope) : null;
  }

  public void close() {
    List<Registration<K, V>> all = List.copyOf(registrations);
    registrations.clear();
    roles = 0;
    feed.close();
    all.forEach(Registration::close);
  }
}
