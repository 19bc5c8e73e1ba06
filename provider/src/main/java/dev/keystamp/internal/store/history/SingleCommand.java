package dev.keystamp.internal.store.history;

import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.ServerIdentity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends a plain command that may be repeated, and tells which server has answered. */
public record SingleCommand(int slot) implements Batcher<List<byte[]>, SingleCommand.Answer> {
  /** A reply, and who gave it. */
  public record Answer(@Nullable Object reply, ServerIdentity server) {
    /** The first value in the reply to {@code MGET}. */
    public byte @Nullable [] first() {
      return reply instanceof List<?> values ? (byte[]) values.get(0) : null;
    }
  }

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
  public List<Answer> results(List<List<byte[]>> items, @Nullable Object reply) {
    throw new UnsupportedOperationException("The server is part of the answer");
  }

  @Override
  public List<Answer> results(
      List<List<byte[]>> items, @Nullable Object reply, ServerIdentity server) {
    return List.of(new Answer(reply, server));
  }
}
