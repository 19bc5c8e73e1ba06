package dev.keystamp.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.Restriction;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryExpiredListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which keys scripts touch, and which they declare, as the server's {@code MONITOR} shows it. */
class DeclaredKeysTest {
  private static final Pattern KEY = Pattern.compile("\"app:users:\\{\\w+}([^\"]*)\"");

  /** Keys without their partition's stem. */
  private record Seen(Set<String> touched, Set<String> undeclared) {}

  @ParameterizedTest
  @EnumSource(names = {"HIDDEN_SHARDS", "GREEDY_HASH_TAGS", "REQUEST_LIMITS"})
  void aServiceWithRulesForKeysIsToldOfAllThatTheCallerKnows(Restriction rule) throws IOException {
    Seen seen = watch(Set.of(rule));

    assertThat(seen.touched()).contains("#journal", "#due", "#x:7");
    assertThat(seen.undeclared()).isEmpty();
  }

  @Test
  void redisItselfIsNotToldOfKeysThatMayNotExist() throws IOException {
    assertThat(watch(Set.of()).undeclared()).contains("#journal", "#due", "#x:7");
  }

  /** Nothing here makes a script find a key in the data, as replacing an indexed entry would. */
  private static void work(Clients clients) {
    CacheEntryExpiredListener<Long, User> listener = events -> {};
    clients.open(
        User.plain()
            .addCacheEntryListenerConfiguration(
                new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false)));
    KeystampCache<Long, User> cache = clients.open(User.plain("tti=1h"));
    KeystampConfiguration<Long, User> indexed = User.plain().addIndex(User.BY_TEAM);
    clients.open(indexed).removeAllBy(User.BY_TEAM, "nobody's");
    cache.put(7L, User.of(7, 1));
    cache.get(7L);
    cache.put(8L, User.of(8, 1), Duration.ofHours(1));
    cache.getOrLoad(9L, id -> User.of(id, 1));
    cache.invoke(9L, Contract.setting(() -> User.of(9, 2)));
    cache.remove(7L);
    cache.getCacheManager().destroyCache(cache.getName());
  }

  private static Seen watch(Set<Restriction> rules) throws IOException {
    RedisServer server = RedisServer.start();
    try (ImitatedService service = ImitatedService.over(server, rules);
        Socket monitor = new Socket(server.host(), server.port())) {
      monitor.setSoTimeout(30_000);
      monitor.getOutputStream().write("MONITOR\r\n".getBytes(ISO_8859_1));
      var lines = new BufferedReader(new InputStreamReader(monitor.getInputStream(), ISO_8859_1));
      assertThat(lines.readLine()).isEqualTo("+OK");
      try (Clients clients = new Clients(service.url())) {
        work(clients);
      }
      server.call(redis -> redis.echo("the end"));
      return read(lines);
    }
  }

  private static Seen read(BufferedReader lines) throws IOException {
    Seen seen = new Seen(new TreeSet<>(), new TreeSet<>());
    String call = "";
    for (String line = lines.readLine(); !line.endsWith("\"the end\""); line = lines.readLine()) {
      if (!line.contains(" lua] ")) {
        call = line;
      } else if (!line.contains(" lua] \"PUB")) {
        for (Matcher key = KEY.matcher(line); key.find(); ) {
          seen.touched().add(key.group(1));
          if (!call.contains(key.group())) {
            seen.undeclared().add(key.group(1));
          }
        }
      }
    }
    return seen;
  }
}
