package dev.keystamp.internal.transport;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends a command that may be repeated and shares with no other, and tells who has answered. */
public record SingleCommand(int slot) implements Batcher<Command, SingleCommand.ServerReply> {

  /** A reply, and who gave it. */
  public record ServerReply(@Nullable Object reply, ServerIdentity server) {
    /** The reply, which is a list. */
    public List<?> values() {
      return (List<?>) requireNonNull(reply);
    }

    /** The first value in the reply to {@code MGET}. */
    public byte @Nullable [] first() {
      return (byte[]) values().get(0);
    }
  }

  /** A plain command, to be run beside others. */
  public static Call<Command, ServerReply> call(int slot, List<byte[]> words) {
    return new Call<>(new SingleCommand(slot), new Command.Plain(words));
  }

  /** Runs a plain command. */
  public static ServerReply run(Transport transport, int slot, List<byte[]> words) {
    return transport.call(new SingleCommand(slot), new Command.Plain(words));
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
  public int weight(Command command) {
    List<byte[]> words =
        command instanceof Command.Eval eval ? eval.arguments() : ((Command.Plain) command).words();
    return words.stream().mapToInt(word -> word.length).sum();
  }

  @Override
  public Command command(List<Command> items, ServerIdentity server) {
    return items.get(0);
  }

  @Override
  public List<ServerReply> results(
      List<Command> items, @Nullable Object reply, ServerIdentity server) {
    return List.of(new ServerReply(reply, server));
  }
}
