package dev.keystamp.internal.store;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.script.ToolScript;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the JVMs under one prefix tell each other about following a database. Each call throws if
 * Redis fails.
 */
public final class FeedRecords {
  private static final ToolScript SCRIPT = new ToolScript("follow");

  /**
   * The leader's last word. A text that Redis lacks is empty.
   *
   * @param now Redis's clock, in microseconds
   * @param cover empty also if the proof names the one that the caller has
   */
  public record FeedState(long now, String proof, String cover) {}

  /** The names of the wishes that have been renewed lately. */
  public record Wishes(long now, List<String> names) {}

  private final Transport transport;
  private final String stem;

  public FeedRecords(Transport transport, String prefix) {
    this.transport = transport;
    this.stem = Layout.rootOf(prefix) + "{follow}.";
  }

  /**
   * Renews a wish, and reads the state.
   *
   * @param text the wish, or empty if Redis probably has it
   * @return null if it has not
   */
  public @Nullable FeedState watch(String wish, String text, String knownCover, Duration life) {
    return stateOf(call("watch", wish, text, knownCover, life.toMillis()));
  }

  /** Reads the state. */
  public FeedState state() {
    return requireNonNull(stateOf(call("state", "")));
  }

  public Wishes wishes() {
    List<String> reply = call("wishes", "");
    return new Wishes(Long.parseLong(reply.get(0)), reply.subList(1, reply.size()));
  }

  /** Empty if Redis has lost it. */
  public String wish(String name) {
    return call("wish", name).get(0);
  }

  /** Takes or renews the leader's lease, and tells whether the caller has it. */
  public boolean lead(String token, Duration lease) {
    return !call("lead", "", token, lease.toMillis()).isEmpty();
  }

  public void resign(String token) {
    call("resign", "", token);
  }

  /**
   * Replaces the proof, and tells whether the caller still led and the former one was still there.
   *
   * @param cover empty if it has not changed
   */
  public boolean publish(String token, String former, String proof, String cover, Duration life) {
    return !call("publish", "", token, former, proof, cover, life.toMillis()).isEmpty();
  }

  private static @Nullable FeedState stateOf(List<String> reply) {
    return reply.isEmpty()
        ? null
        : new FeedState(Long.parseLong(reply.get(0)), reply.get(1), reply.get(2));
  }

  private List<String> call(String function, String wish, Object... operands) {
    List<byte[]> keys =
        Stream.of("lead", "proof", "cover", "wishes", "wish." + wish)
            .map(name -> Bytes.of(stem + name))
            .toList();
    List<byte[]> arguments = new ArrayList<>(Servers.encode(function, wish));
    arguments.addAll(Servers.encode(operands));
    return SCRIPT.call(transport, keys, arguments).stream().map(Servers::text).toList();
  }
}
