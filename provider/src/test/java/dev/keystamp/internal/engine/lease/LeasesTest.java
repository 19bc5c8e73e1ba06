package dev.keystamp.internal.engine.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.concurrent.ManualScheduler;
import dev.keystamp.internal.jcache.ManagedCache;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.LockOps.Lock;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Locks on a real Redis, while the test moves their holder's clock. */
@Timeout(60)
class LeasesTest {
  @RegisterExtension static final RedisExtension<RedisServer> REDIS = RedisExtension.server();

  private static final Duration LENGTH = Duration.ofHours(1);

  @AutoClose
  private final KeystampCacheManager manager =
      new KeystampCachingProvider().getCacheManager(URI.create(REDIS.url()), null);

  private final Store store =
      ((ManagedCache<?, ?>)
              manager.createCache(UUID.randomUUID().toString(), new KeystampConfiguration<>()))
          .engine()
          .store();
  private final ManualScheduler time = new ManualScheduler();
  private final Leases leases = new Leases(store, LENGTH, time);

  private Reply lock(RedisKey key) {
    return store.write(List.of(new Lock(key, leases.millis()))).get(0).orThrow();
  }

  private Leases.HeldLease keep(RedisKey key) {
    return leases.keep(key, lock(key));
  }

  private long deadlineOf(RedisKey key) {
    return Envelope.parse(REDIS.get().call(client -> client.get(key.bytes().array())))
        .lease()
        .deadline();
  }

  @Test
  void everyThreadsLeasesAreRenewedOnceTheyAreOldUntilTheyAreForgotten() {
    List<RedisKey> keys =
        IntStream.range(0, 70).mapToObj(i -> store.keyOf(Bytes.of("k" + i))).toList();
    List<Leases.HeldLease> held = keys.stream().map(key -> onANewThread(() -> keep(key))).toList();
    List<Long> granted = keys.stream().map(this::deadlineOf).toList();

    time.advance(LENGTH.dividedBy(6));
    assertThat(keys).map(this::deadlineOf).isEqualTo(granted);

    leases.forget(held.get(0));
    time.advance(LENGTH.dividedBy(6));
    assertThat(
            IntStream.range(0, keys.size()).filter(i -> deadlineOf(keys.get(i)) == granted.get(i)))
        .containsExactly(0);
  }

  @Test
  void onlyTheThreadThatTookALeaseFindsItItsOwn() {
    RedisKey key = store.keyOf(Bytes.of("k"));
    keep(key);
    Reply busy = lock(key);
    assertThat(leases.heldByCaller(key, busy)).isTrue();
    assertThat(IntStream.range(0, 70))
        .noneMatch(i -> onANewThread(() -> leases.heldByCaller(key, busy)));
  }

  private static <T> T onANewThread(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task).start()).join();
  }
}
