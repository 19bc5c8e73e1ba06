package dev.keystamp.internal.engine.event;

import static dev.keystamp.internal.engine.event.Changes.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.concurrent.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class EventOrderTest {
  private final List<EntryChange> passed = new ArrayList<>();
  private final EventOrder order = new EventOrder(passed::add);

  private EventOrder.KeyTurn take(String key) {
    return order.take(List.of(key(key)), Duration.ZERO).get(0);
  }

  @Test
  void whatPrecedesTheEchoPassesAndWhatFollowsWaitsForTheTurnToEnd() {
    EntryChange older = Changes.of("k");
    EntryChange newer = Changes.of("k");
    EntryChange unrelated = Changes.of("other");
    EventOrder.KeyTurn turn = take("k");
    order.pass(older);
    order.echo(key("k"));
    order.awaitEcho(key("k"), Deadline.after(Duration.ofDays(1)));
    order.pass(newer);
    order.pass(unrelated);
    assertThat(passed).containsExactly(older, unrelated);

    turn.end();
    assertThat(passed).containsExactly(older, unrelated, newer);
  }

  @Test
  void aLostEchoCostsNoEvent() {
    EntryChange change = Changes.of("k");
    EventOrder.KeyTurn turn = take("k");
    order.awaitEcho(key("k"), Deadline.after(Duration.ZERO));
    turn.end();
    order.echo(key("k"));
    order.pass(change);
    assertThat(passed).containsExactly(change);
  }

  @Test
  void theOrderGivesWayWhenTooMuchIsHeldBack() {
    List<EntryChange> many = Stream.generate(() -> Changes.of("k")).limit(300).toList();
    take("k");
    order.echo(key("k"));
    many.forEach(order::pass);
    assertThat(passed).isEqualTo(many);
  }

  @Test
  void aListenerThatWritesItsOwnKeyLetsOlderEventsGoFirst() {
    EntryChange between = Changes.of("k");
    EventOrder.KeyTurn outer = take("k");
    order.echo(key("k"));
    order.pass(between);

    EventOrder.KeyTurn inner = take("k");
    assertThat(passed).containsExactly(between);
    inner.end();
    outer.end();
    assertThat(passed).containsExactly(between);
  }

  @Test
  void aWriterGoesOnWithoutTheTurnsThatItCannotGet() {
    take("busy");
    assertThat(
            CompletableFuture.supplyAsync(
                    () -> order.take(List.of(key("busy"), key("free"), key("free")), Duration.ZERO))
                .join())
        .hasSize(1);
  }
}
