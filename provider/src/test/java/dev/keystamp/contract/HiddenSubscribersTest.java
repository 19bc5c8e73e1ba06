package dev.keystamp.contract;

import static dev.keystamp.testkit.Restriction.NO_INTROSPECTION_IN_SCRIPTS;
import static dev.keystamp.testkit.Restriction.PUBLISH_COUNTS_NOBODY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.Restriction;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A script that finds no control record must know whether it had members, without PUBSUB. */
class HiddenSubscribersTest {
  private static final String CONTROL = "app:users:{1cn}#";

  static Stream<Set<Restriction>> services() {
    return Stream.of(
        Set.of(NO_INTROSPECTION_IN_SCRIPTS),
        Set.of(NO_INTROSPECTION_IN_SCRIPTS, PUBLISH_COUNTS_NOBODY));
  }

  @ParameterizedTest
  @MethodSource("services")
  void nearCachesAndListenersOutliveTheControlRecord(Set<Restriction> rules) {
    List<Long> created = new CopyOnWriteArrayList<>();
    CacheEntryCreatedListener<Long, User> listener =
        events -> events.forEach(event -> created.add(event.getValue().id()));
    RedisServer server = RedisServer.start();
    try (ImitatedService service = ImitatedService.over(server, rules);
        Clients clients = new Clients(service.url())) {
      KeystampCache<Long, User> writer = clients.open(User.plain());
      writer.put(7L, Contract.OLD);
      clients.open(
          User.plain()
              .addCacheEntryListenerConfiguration(
                  new MutableCacheEntryListenerConfiguration<>(
                      () -> listener, null, false, false)));
      KeystampCache<Long, User> near = clients.open(User.plain("near.max-entries=10"));
      Await.until("a near hit", () -> Clients.readsLocally(near, 7L, server));

      server.call(redis -> redis.del(CONTROL));
      writer.put(7L, Contract.NEW);

      assertThat(near.get(7L)).isEqualTo(Contract.NEW);
      Await.until("the event", () -> !created.isEmpty());
      assertThat(created).containsExactly(7L);
    }
  }

  /** The first writes would wait a whole lease for such a member. */
  @Test
  void aNewCacheAssumesNoMembersWherePublishCounts() {
    RedisServer server = RedisServer.start();
    try (ImitatedService service =
            ImitatedService.over(server, Set.of(NO_INTROSPECTION_IN_SCRIPTS));
        Clients clients = new Clients(service.url())) {
      clients.open(User.plain()).put(7L, Contract.OLD);

      assertThat(server.<byte[]>call(redis -> redis.get(CONTROL.getBytes(UTF_8))))
          .as("a control record with only its history")
          .hasSize(Format.CONTROL + Format.MEMBER);
    }
  }
}
