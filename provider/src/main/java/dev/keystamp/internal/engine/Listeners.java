package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.engine.Coder.Payload;
import dev.keystamp.internal.store.Bytes;
import dev.keystamp.internal.store.Channels.Change;
import dev.keystamp.internal.store.Wire.Role;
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
  private static final long ORDER_NANOS = 1_000_000_000;

  private final Parts<K, V> parts;
  private final long id;
  private final ListenerFeed feed;
  private final List<Registration<K, V>> registrations = new CopyOnWriteArrayList<>();
  private final EventOrder order = new EventOrder(this::post);
  private volatile int roles;

  Listeners(Parts<K, V> parts, long id) {
    this.parts = parts;
    this.id = id;
    this.feed = new ListenerFeed(parts.store(), id, parts.workers(), () -> roles, this::receive);
  }

  /** Adds a listener, whose events name this cache as their source. */
  public void add(CacheEntryListenerConfiguration<K, V> configuration, Cache<K, V> source) {
    registrations.add(new Registration<>(configuration, source, parts));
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

  boolean any() {
    return roles != 0;
  }

  boolean wantOldValues() {
    return (roles & Role.OLD_VALUES) != 0;
  }

  /** Takes the turns that a commit needs, if anybody listens. The caller ends them. */
  List<EventOrder.Turn> takeTurns(List<Step<K, V>> steps) {
    return any()
        ? order.take(
            steps.stream().map(step -> step.slot.key()).toList(),
            parts.settings().lease().dividedBy(2))
        : List.of();
  }

  /** Tells all listeners, and returns the first failure of a synchronous one. */
  @Nullable RuntimeException tell(List<Outcome<V>> outcomes) {
    if (!any()) {
      return null;
    }
    RuntimeException failure = null;
    long deadline = System.nanoTime() + ORDER_NANOS;
    for (Outcome<V> outcome : outcomes) {
      Outcome.Event event = outcome.event();
      for (Registration<K, V> registration : registrations) {
        try {
          if (event != null && registration.hears(event.kind())) {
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

  private void tell(Registration<K, V> registration, Outcome.Event event, long deadline) {
    Bytes key = event.slot().key();
    if (feed.connected(event.slot().partition())) {
      order.awaitEcho(key, deadline);
    }
    if (registration.configuration.isSynchronous()) {
      registration.mailbox.awaitDelivery(key, deadline);
      registration.deliver(event);
    } else {
      registration.mailbox.offer(event, parts.settings().lease());
    }
  }

  private void receive(Change change) {
    if (change.writer() == id) {
      order.echo(change.slot().key());
      return;
    }
    Payload value = ownSchema(change.value());
    if (value == null && change.value() != null) {
      return;
    }
    order.pass(new Outcome.Event(change.kind(), change.slot(), value, ownSchema(change.old())));
  }

  private void post(Outcome.Event event) {
    for (Registration<K, V> registration : registrations) {
      if (registration.hears(event.kind())) {
        registration.mailbox.offer(event, Duration.ZERO);
      }
    }
  }

  private @Nullable Payload ownSchema(@Nullable Envelope envelope) {
    return envelope != null && envelope.schema() == parts.coder().schema()
        ? Payload.of(envelope)
        : null;
  }

  void close() {
    List<Registration<K, V>> all = List.copyOf(registrations);
    registrations.clear();
    update();
    feed.close();
    all.forEach(Registration::close);
  }
}
