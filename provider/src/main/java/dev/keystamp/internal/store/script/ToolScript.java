package dev.keystamp.internal.store.script;

import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.Script;
import dev.keystamp.internal.transport.SingleCommand;
import dev.keystamp.internal.transport.SingleCommand.ServerReply;
import dev.keystamp.internal.transport.Transport;
import java.util.List;

/** A script that is called now and then, alone, and that does no harm if it runs twice. */
public final class ToolScript {
  private final Script script;

  /** Takes the name of the script's main file. */
  public ToolScript(String name) {
    script = new Script(LuaAssembly.assemble(name, List.of()));
  }

  /** Runs the script on the master of its first key, and returns the list that it answers. */
  public List<?> call(Transport transport, List<byte[]> keys, List<byte[]> arguments) {
    Call<Command, ServerReply> call = prepare(keys, arguments);
    transport.run(List.of(call));
    return call.result().values();
  }

  /** The same call, to be run beside others. */
  public Call<Command, ServerReply> prepare(List<byte[]> keys, List<byte[]> arguments) {
    return new Call<>(
        new SingleCommand(Transport.slotOf(keys.get(0))),
        new Command.Eval(script, keys, arguments));
  }
}
