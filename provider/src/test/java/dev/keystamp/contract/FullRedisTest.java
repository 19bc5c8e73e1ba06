package dev.keystamp.contract;

import static dev.keystamp.contract.User.BY_EMAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.testkit.RedisServer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Redis that is out of memory and may not evict. */
class FullRedisTest {
  private final RedisServer server = RedisServer.start("--maxmemory-policy", "noeviction");
  private final Clients clients = new Clients(server.url());

  @AfterEach
  void stop() {
    clients.close();
    server.close();
  }

  private void full(boolean full) {
    server.call(redis -> redis.configSet("maxmemory", full ? "1" : "0"));
  }

  @ParameterizedTest
  @CsvSource({"true,tti=1h", "false,tti=1h", "true,near.max-entries=10"})
  void servesReadsAndRemovalsAndARefusedWriteLeavesNoOldValue(boolean present, String setting) {
    KeystampCacheManager manager = clients.manager();
    Map<Call, Call.On> calls = new LinkedHashMap<>();
    for (Call call : Calls.ALL) {
      Backend source = new Backend();
      KeystampCache<Long, User> cache =
          manager.createCache(
              call.name(), source.reading(User.indexed(setting)).setReadThrough(false));
      // After a load by secondary key, changes are also noted in a journal.
      cache.getOrLoadBy(BY_EMAIL, "nobody", email -> null, User::id);
      calls.put(call, new Call.On(cache, cache.putVersioned(present ? 7L : 8L, Call.OLD), source));
    }
    full(true);

    SoftAssertions softly = new SoftAssertions();
    calls.forEach(
        (call, on) -> {
          Call.Rule rule = present ? call.present() : call.absent();
          if (!present && call.name().matches("iterator|.*By")) {
            on.cache().invalidate(8L);
          }
          AtomicReference<Object> result = new AtomicReference<>();
          Throwable failure = catchThrowable(() -> result.set(call.action().run(on)));
          if (rule.effect() == Call.Effect.STORE || call.name().equals("removeIfNewer")) {
            softly.assertThat(String.valueOf(failure)).as(call.name()).contains("out of memory");
          } else {
            softly.assertThat(failure).as(call.name()).isNull();
            softly.assertThat(result.get()).as(call.name()).isEqualTo(rule.result());
          }
          boolean stays =
              present && (rule.effect() == Call.Effect.NONE || rule.effect() == Call.Effect.ACCESS);
          softly
              .assertThat(on.cache().get(7L))
              .as("after " + call.name())
              .isEqualTo(stays ? Call.OLD : null);
        });
    softly.assertAll();
  }

  @Test
  void aBatchCannotSlipPastTheLimitAndWritesResumeBelowIt() {
    KeystampCache<Long, User> cache = clients.open(User.indexed("on-outage=continue"));
    cache.putAll(User.many(10));
    full(true);

    cache.putAll(User.many(500));

    assertThat(server.<Set<String>>call(redis -> redis.keys("*users*")))
        .as("only the control record")
        .hasSize(1);
    full(false);
    cache.put(7L, Call.NEW);
    assertThat(cache.get(7L)).isEqualTo(Call.NEW);
  }
}
