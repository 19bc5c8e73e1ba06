package dev.keystamp.internal.store;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.SingleCommand;
import dev.keystamp.internal.transport.Transport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Walks over one master's keys of all caches under a prefix. Each step throws if Redis fails. */
public final class PrefixScan {
  private static final String START = "0";
  private static final int PAGE = 512;

  private final Transport transport;
  private final String prefix;
  private final int slot;
  private String cursor = START;
  private boolean finished;
  private boolean weighs = true;

  /** Takes one of the master's hash slots. */
  public PrefixScan(Transport transport, String prefix, int slot) {
    this.transport = transport;
    this.prefix = prefix;
    this.slot = slot;
  }

  public boolean finished() {
    return finished;
  }

  /** Takes one step, and returns the keys that it found by the names of their caches. */
  public Map<String, List<byte[]>> next() {
    String pattern = Layout.quoteGlob(Layout.rootOf(prefix)) + "*";
    List<?> reply =
        (List<?>)
            new Servers(transport)
                .ask(slot, "SCAN", cursor, "MATCH", pattern, "COUNT", PAGE)
                .orElseThrow();
    cursor = Servers.text(reply.get(0));
    finished = cursor.equals(START);
    Map<String, List<byte[]>> byCache = new HashMap<>();
    for (Object item : (List<?>) reply.get(1)) {
      byte[] key = (byte[]) item;
      Layout.cacheOf(prefix, key)
          .ifPresent(cache -> byCache.computeIfAbsent(cache, none -> new ArrayList<>()).add(key));
    }
    return byCache;
  }

  /** The memory of these keys, unless the master refuses to tell. */
  public OptionalLong weigh(List<byte[]> keys) {
    if (!weighs) {
      return OptionalLong.empty();
    }
    List<Call<Command, SingleCommand.ServerReply>> calls = new ArrayList<>();
    for (byte[] key : keys) {
      calls.add(SingleCommand.call(Transport.slotOf(key), Servers.encode("MEMORY", "USAGE", key)));
    }
    transport.run(calls);
    try {
      return OptionalLong.of(
          calls.stream()
              .mapToLong(call -> call.result().reply() instanceof Long bytes ? bytes : 0)
              .sum());
    } catch (RedisUnavailableException e) {
      throw e;
    } catch (RedisAccessException e) {
      weighs = false;
      return OptionalLong.empty();
    }
  }
}
