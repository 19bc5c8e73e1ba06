package dev.keystamp.internal.store;

import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Command;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends a read-only command as it is to the master of a hash slot, and hands back the raw reply.
 */
public record SingleCommand(int slot) implements Batcher<List<byte[]>, Optional<Object>> {

  @Override
  public boolean repeatable() {
    return true;
  }

  @Override
  public int maxItems() {
    return 1;
  }

  @Override
  public int weight(List<byte[]> words) {
    return words.stream().mapToInt(word -> word.length).sum();
  }

  @Override
  public Command command(List<List<byte[]>> items) {
    return new Command.Plain(items.get(0));
  }

  @Override
  public List<Optional<Object>> results(List<List<byte[]>> items, @Nullable Object reply) {
    return List.of(Optional.ofNullable(reply));
  }
}
