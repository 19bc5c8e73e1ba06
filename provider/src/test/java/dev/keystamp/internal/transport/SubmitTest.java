package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.open;
import static dev.keystamp.internal.transport.Fixtures.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisRefusedException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SubmitTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final FaultProxy proxy = FaultProxy.start(server);
  @AutoClose final Transport transport = open(proxy.port(), Fixtures.PATIENT);
  final Fixtures.Reads reads = new Fixtures.Reads("");

  private static void submitEach(Transport transport, List<Call<String, String>> calls) {
    CompletableFuture.allOf(
            calls.stream()
                .map(call -> transport.submit(List.of(call)))
                .toArray(CompletableFuture[]::new))
        .join();
  }

  @Test
  void twoThousandReadsShareAFewRoundTripsAndThreads() {
    set(server, "k7", "seven");
    List<Call<String, String>> calls =
        IntStream.range(0, 2000).mapToObj(i -> new Call<>(reads, "k" + i)).toList();
    submitEach(transport, calls);
    int threads = Thread.activeCount();
    assertThat(proxy.roundTrips(() -> submitEach(transport, calls))).isBetween(1, 4);
    assertThat(Thread.activeCount() - threads).isLessThan(20);
    assertThat(calls)
        .filteredOn(call -> call.result().equals("seven"))
        .containsExactly(calls.get(7));
  }

  @Test
  void theFutureCompletesWhenEachCallHasAnOutcome() {
    set(server, "text", "not a number");
    Call<String, Long> bad = new Call<>(new Fixtures.Increments(""), "text");
    Call<String, String> good = new Call<>(reads, "text");
    assertThat(transport.submit(List.of(bad, good))).succeedsWithin(Fixtures.PATIENT);
    assertThat(bad.failure()).isInstanceOf(RedisRefusedException.class);
    assertThat(good.result()).isEqualTo("not a number");
    assertThat(transport.submit(List.of())).isCompleted();
  }

  @Test
  void aCallThatTimesOutSaysWhetherItWasSent() {
    try (Transport brief = open(proxy.port(), Fixtures.BRIEF)) {
      Fixtures.Increments increments = new Fixtures.Increments("");
      increments.maxItems = 1;
      Call<String, Long> first = new Call<>(increments, "k");
      eventually(
          () -> {
            brief.submit(List.of(first)).join();
            first.result();
          });
      Fixtures.Increments lost =
          new Fixtures.Increments("") {
            @Override
            Command build(List<byte[]> keys) {
              proxy.dropReplies();
              return super.build(keys);
            }
          };
      lost.maxItems = 1;
      Call<String, Long> sent = new Call<>(lost, "sent");
      Call<String, Long> behind = new Call<>(lost, "behind");
      assertThat(brief.submit(List.of(sent, behind))).succeedsWithin(Fixtures.PATIENT);
      assertThat(assertFails(RedisUnavailableException.class, sent::result).mayHaveRun()).isTrue();
      assertThat(assertFails(RedisUnavailableException.class, behind::result).mayHaveRun())
          .isFalse();
      assertThat(server.<Boolean>call(client -> client.exists("behind"))).isFalse();
    }
  }

  @Test
  void closeEndsWhatIsLeft() {
    get(transport, "k");
    proxy.blackHole();
    List<Call<String, String>> calls =
        IntStream.range(0, 10).mapToObj(i -> new Call<>(reads, "k")).toList();
    List<CompletableFuture<Void>> futures =
        calls.stream().map(call -> transport.submit(List.of(call))).toList();
    transport.close();
    futures.forEach(CompletableFuture::join);
    assertThat(calls).allMatch(call -> call.failure().getMessage().contains("closed"));
    assertThat(transport.submit(calls)).isCompleted();
  }
}
