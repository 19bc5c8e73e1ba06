package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.engine.Coder.Payload;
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
  private final Parts<K, V> parts;
  private final long id;
  private final ListenerFeed feed;
  private final List<Registration<K, V>> registrations = new CopyOnWriteArrayList<>();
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

  /** Tells all listeners, and returns the first failure of a synchronous one. */
  @Nullable RuntimeException tell(List<Outcome<V>> outcomes) {
    RuntimeException failure = null;
    for (int i = 0; any() && i < outcomes.size(); i++) {
      Outcome.Event event = outcomes.get(i).event();
      for (Registration<K, V> registration : registrations) {
        if (event == null || !registration.hears(event.kind())) {
          continue;
        }
        if (!registration.configuration.isSynchronous()) {
          registration.mailbox.offer(event, parts.settings().lease());
          continue;
        }
        try {
          registration.deliver(event);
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

  private void receive(Change change) {
    if (change.writer() == id) {
      return;
    }
    Payload value = ownSchema(change.value());
    if (value == null && change.value() != null) {
      return;
    }
    Outcome.Event event =
        new Outcome.Event(change.kind(), change.slot(), value, ownSchema(change.old()));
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
