package dev.keystamp.internal.store.script;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.Script;
import dev.keystamp.internal.transport.Transport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A script that is called now and then, alone, and that does no harm if it runs twice. */
public final class ToolScript {
  private final Script script;

  /** Takes the name of the script's main file. */
  public ToolScript(String name) {
    script = new Script(LuaAssembly.assemble(name, List.of()));
  }

  /** Runs the script on the master of its first key, and returns the list that it answers. */
  public List<?> call(Transport transport, List<byte[]> keys, List<byte[]> arguments) {
    Call<?, List<?>> call = prepare(keys, arguments);
    transport.run(List.of(call));
    return call.result();
  }

  /** The same call, to be run beside others. */
  public Call<?, List<?>> prepare(List<byte[]> keys, List<byte[]> arguments) {
    return new Call<>(
        new Alone(Transport.slotOf(keys.get(0))), new Command.Eval(script, keys, arguments));
  }

  private record Alone(int slot) implements Batcher<Command.Eval, List<?>> {
    @Override
    public boolean repeatable() {
      return true;
    }

    @Override
    public int maxItems() {
      return 1;
    }

    @Override
    public int weight(Command.Eval call) {
      return call.arguments().stream().mapToInt(argument -> argument.length).sum();
    }

    @Override
    public Command command(List<Command.Eval> calls) {
      return calls.get(0);
    }

    @Override
    public List<List<?>> results(List<Command.Eval> calls, @Nullable Object reply) {
      return List.of((List<?>) requireNonNull(reply));
    }
  }
}
