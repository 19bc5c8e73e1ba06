package dev.keystamp.bench;

import static dev.keystamp.bench.CoreSuite.BOTH;
import static dev.keystamp.bench.CoreSuite.MANY;
import static dev.keystamp.bench.CoreSuite.ONE;
import static dev.keystamp.bench.Users.batch;
import static dev.keystamp.bench.Users.key;
import static dev.keystamp.bench.Users.value;
import static java.util.Objects.requireNonNull;

import dev.keystamp.AsyncKeystampCache;
import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.bench.Table.Peer;
import dev.keystamp.testkit.RedisServer;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.expiry.Duration;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import javax.cache.integration.CacheWriter;
import org.redisson.api.CacheAsync;

/** The rest of the API, and the configurations that change a call's path. */
final class WideSuite {
  private static final LongAdder HEARD = new LongAdder();

  private WideSuite() {}

  static void run() {
    try (RedisServer server = RedisServer.start()) {
      Table table = new Table(server);
      try (Providers providers = new Providers(table, server.url(), false)) {
        Pair<Long, User> users = providers.<Long, User>pair().each(Users::fill);
        users.row("iterate 10,000", ONE, WideSuite::iterate);
        methods(users);
        extended(table, providers, users.redisson());
        async(table, users);
        configurations(providers);
        users
            .job("removeAll() of 10,000", 3, Users::fill, Cache::removeAll)
            .job("clear of 10,000", 3, Users::fill, Cache::clear);
      }
    }
  }

  static Call iterate(Cache<Long, User> cache) {
    return Call.of(n -> cache.forEach(entry -> HEARD.increment()));
  }

  private static void methods(Pair<Long, User> users) {
    users
        .row("get, miss", ONE, cache -> n -> cache.get(-1L - n))
        .row("containsKey", ONE, cache -> n -> cache.containsKey(key(n)))
        .row("getAndPut", ONE, cache -> n -> cache.getAndPut(key(n), value(n)))
        .row("putIfAbsent, present", ONE, cache -> n -> cache.putIfAbsent(key(n), value(n)))
        .row("replace(k, v)", ONE, cache -> n -> cache.replace(key(n), value(n)))
        .row("getAndReplace", ONE, cache -> n -> cache.getAndReplace(key(n), value(n)))
        .row("replace(k, old, new)", BOTH, cache -> n -> cache.replace(key(n), value(n), value(n)))
        .row(
            "remove, putIfAbsent",
            ONE,
            cache -> n -> cache.remove(key(n)) && cache.putIfAbsent(key(n), value(n)))
        .row("remove(k, v), put", ONE, cache -> thenPut(cache, n -> cache.remove(key(n), value(n))))
        .row("getAndRemove, put", ONE, cache -> thenPut(cache, n -> cache.getAndRemove(key(n))))
        .row(
            "removeAll, putAll of 100",
            ONE,
            cache ->
                Call.of(
                    n -> {
                      cache.removeAll(batch(n).keySet());
                      cache.putAll(batch(n));
                    }))
        .row(
            "invokeAll of 100", ONE, cache -> n -> cache.invokeAll(batch(n).keySet(), Users::logIn))
        .row("invoke, one key", MANY, cache -> n -> cache.invoke(key(0), Users::logIn));
  }

  private static Call thenPut(Cache<Long, User> cache, Call first) {
    return n -> {
      Object result = first.run(n);
      cache.put(key(n), value(n));
      return result;
    };
  }

  private static void extended(Table table, Providers providers, Cache<Long, User> redisson) {
    Index<User, String> byTeam = Index.nonUnique("team", user -> user.team);
    KeystampCache<Long, User> plain =
        Users.fill(providers.keystamp(Providers.<Long, User>withTtl()));
    KeystampCache<Long, User> grouped =
        Users.fill(providers.keystamp(Providers.<Long, User>withTtl().addIndex(byTeam)));
    Users.fill(redisson);
    table.compare(
        "getVersioned, replaceIfVersion",
        ONE,
        n ->
            plain.replaceIfVersion(
                key(n), requireNonNull(plain.getVersioned(key(n))).version(), value(n)),
        new Peer(
            "Redisson get, replace",
            n -> redisson.replace(key(n), redisson.get(key(n)), value(n))));
    table.compare(
        "invalidate, getOrLoad",
        ONE,
        n -> {
          plain.invalidate(key(n));
          return plain.getOrLoad(key(n), id -> value(n));
        },
        new Peer(
            "Redisson remove, get, put",
            thenPut(redisson, n -> redisson.remove(key(n)) && redisson.get(key(n)) == null)));
    table.compare(
        "put, in a group of 100",
        ONE,
        CoreSuite.put(grouped),
        new Peer("Redisson put", CoreSuite.put(redisson)));
    table.compare(
        "getAllBy, 100 entries",
        ONE,
        n -> grouped.getAllBy(byTeam, value(n).team),
        new Peer("Redisson getAll", CoreSuite.getAll(redisson)));
  }

  @SuppressWarnings("unchecked")
  private static void async(Table table, Pair<Long, User> users) {
    AsyncKeystampCache<Long, User> ours = users.keystamp().unwrap(KeystampCache.class).async();
    CacheAsync<Long, User> theirs = users.redisson().unwrap(CacheAsync.class);
    for (int inFlight : List.of(1, 100)) {
      table.compare(
          "async get, " + inFlight + " at once",
          ONE,
          together(inFlight, n -> ours.get(key(n))),
          new Peer(Pair.REDISSON, together(inFlight, n -> theirs.getAsync(key(n)))));
      table.compare(
          "async put, " + inFlight + " at once",
          ONE,
          together(inFlight, n -> ours.put(key(n), value(n))),
          new Peer(Pair.REDISSON, together(inFlight, n -> theirs.putAsync(key(n), value(n)))));
    }
  }

  private static Call together(int count, IntFunction<CompletionStage<?>> start) {
    return Call.of(
        n ->
            IntStream.range(0, count)
                .mapToObj(i -> start.apply(n / 2 + i))
                .toList()
                .forEach(stage -> stage.toCompletableFuture().join()));
  }

  private static void configurations(Providers providers) {
    providers
        .<Long, User>pair(c -> c.setStatisticsEnabled(true))
        .each(Users::fill)
        .row("get, statistics on", ONE, CoreSuite::get);
    providers
        .<Long, User>pair(
            c -> c.setExpiryPolicyFactory(TouchedExpiryPolicy.factoryOf(Providers.TTL)))
        .each(Users::fill)
        .row("get, sliding expiry", ONE, CoreSuite::get);
    providers
        .<Long, User>pair(c -> c.setExpiryPolicyFactory(CustomExpiry::new))
        .each(Users::fill)
        .row("get, custom expiry", ONE, CoreSuite::get)
        .row("put, custom expiry", ONE, CoreSuite::put);
    providers
        .<Long, User>pair(c -> c.setWriteThrough(true).setCacheWriterFactory(CountingWriter::new))
        .each(Users::fill)
        .row("put, write-through", ONE, CoreSuite::put);
    CacheEntryUpdatedListener<Long, User> listener =
        events -> events.forEach(event -> HEARD.increment());
    providers
        .<Long, User>pair()
        .each(Users::fill)
        .each(
            cache ->
                cache.registerCacheEntryListener(
                    new MutableCacheEntryListenerConfiguration<>(() -> listener, null, true, true)))
        .row("put, with a listener", ONE, CoreSuite::put);
  }

  private static final class CustomExpiry implements ExpiryPolicy {
    @Override
    public Duration getExpiryForCreation() {
      return Providers.TTL;
    }

    @Override
    public Duration getExpiryForAccess() {
      return Providers.TTL;
    }

    @Override
    public Duration getExpiryForUpdate() {
      return Providers.TTL;
    }
  }

  private static final class CountingWriter implements CacheWriter<Long, User> {
    @Override
    public void write(Cache.Entry<? extends Long, ? extends User> entry) {
      HEARD.increment();
    }

    @Override
    public void writeAll(Collection<Cache.Entry<? extends Long, ? extends User>> entries) {
      HEARD.add(entries.size());
      entries.clear();
    }

    @Override
    public void delete(Object key) {
      HEARD.increment();
    }

    @Override
    public void deleteAll(Collection<?> keys) {
      HEARD.add(keys.size());
      keys.clear();
    }
  }
}
