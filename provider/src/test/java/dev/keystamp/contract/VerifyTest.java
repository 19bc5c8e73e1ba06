package dev.keystamp.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.testkit.Await;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every hit is loaded again and compared. */
class VerifyTest extends Contract {
  private final BlockingQueue<Boolean> differed = new LinkedBlockingQueue<>();
  private KeystampCache<Long, User> cache;
  private KeystampCache<Long, User> writer;

  @BeforeEach
  void cacheARow() {
    cache = verified(User.plain("verify=100%", "lease.time=1s"));
    writer = open(User.plain());
    writer.put(7L, OLD);
  }

  private KeystampCache<Long, User> verified(KeystampConfiguration<Long, User> configuration) {
    KeystampCache<Long, User> opened = open(configuration);
    Observers.on(
        opened,
        new CacheObserver() {
          @Override
          public void verified(boolean different) {
            differed.add(different);
          }
        });
    return opened;
  }

  private boolean verdict() {
    Await.until("a verdict", () -> !differed.isEmpty());
    return differed.remove();
  }

  @Test
  void aForgottenInvalidationIsFoundAndMadeGood() {
    cache.getOrLoad(7L, id -> OLD);
    assertThat(verdict()).isFalse();
    assertThat(writer.get(7L)).isEqualTo(OLD);

    cache.getOrLoad(7L, id -> NEW);
    assertThat(verdict()).isTrue();
    assertThat(writer.get(7L)).isNull();
  }

  @Test
  void aDifferenceThatAWriteExplainsDoesNotCount() {
    cache.getOrLoad(
        7L,
        id -> {
          writer.put(7L, NEW);
          return NEW;
        });

    assertThat(verdict()).isFalse();
    assertThat(writer.get(7L)).isEqualTo(NEW);
  }

  @Test
  void aLoaderThatFailsLeavesTheHitAHit() {
    assertThat(
            cache.getOrLoad(
                7L,
                id -> {
                  throw new IllegalStateException("The database is away");
                }))
        .isEqualTo(OLD);
  }

  @Test
  void readThroughIsVerifiedToo() {
    KeystampCache<Long, User> reading = verified(new Backend().reading(User.plain("verify=100%")));
    writer.put(7L, User.of(7, Backend.LOADED));
    reading.get(7L);
    assertThat(verdict()).isFalse();

    writer.put(7L, OLD);
    reading.get(7L);
    assertThat(verdict()).isTrue();
    assertThat(writer.get(7L)).isNull();
  }
}
