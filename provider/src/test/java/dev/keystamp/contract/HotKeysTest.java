package dev.keystamp.contract;

import static dev.keystamp.contract.Contract.NEW;
import static dev.keystamp.contract.Contract.OLD;
import static dev.keystamp.contract.Contract.setting;
import static dev.keystamp.contract.Threads.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Threads of one JVM that queue for a key pass its lock on. */
class HotKeysTest {
  @RegisterExtension final Stage stage = new Stage();

  private FaultProxy network;
  private KeystampCache<Long, User> cache;
  private KeystampCache<Long, User> peer;
  private final Gate gate = new Gate();
  private Future<Object> first;
  private Thread second;

  @BeforeEach
  void queueBehindAProcessor() {
    RedisServer server = stage.own(RedisServer.start());
    network = stage.own(FaultProxy.start(server));
    cache = stage.open(network.url(), User.plain("lease.time=60s", "lease.wait=30s"));
    peer = stage.open(server.url(), User.plain("lease.wait=3s"));
    cache.invoke(7L, setting(() -> User.of(7, 0)));
    first = gate.hold(() -> cache.invoke(7L, setting(() -> gate.pass(OLD))));
    second = new Thread(() -> catchThrowable(this::read));
    second.start();
    Await.until("the second call to queue", () -> second.getState() == Thread.State.TIMED_WAITING);
  }

  private User read() {
    return cache.invoke(7L, (entry, arguments) -> entry.getValue());
  }

  /** Returns when Redis has granted the next lock to a call that has gone, before the JVM knows. */
  private void commitForACallThatGivesUp() throws InterruptedException {
    network.delay(Duration.ofMillis(400));
    gate.open();
    Await.until("the commit", () -> OLD.equals(peer.get(7L)));
    second.interrupt();
    second.join();
  }

  @Test
  void aLaterCallDoesNotSeeWhatAPutHasReplacedSinceTheGrant() throws InterruptedException {
    commitForACallThatGivesUp();
    peer.put(7L, NEW);

    assertThat(read()).isEqualTo(NEW);
    resultOf(first);
  }

  @Test
  void aLockThatNobodyTakesIsGivenBack() throws InterruptedException {
    commitForACallThatGivesUp();
    network.heal();
    resultOf(first);

    assertThat(peer.replace(7L, OLD, NEW)).isTrue();
  }
}
