package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.op.Routine.Part;
import dev.keystamp.internal.transport.Script;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The scripts. Lua builds a script's functions on every call, so a batch whose operations are all
 * of one family runs a script that has no others.
 */
final class Scripts {
  private static final Map<Part, Script> OF_ONE_PART = new ConcurrentHashMap<>();

  static final Script READ = new Script(LuaAssembly.assemble("read", List.of()));
  static final Script ALL_WRITES = assemble(Part.values());

  private Scripts() {}

  static Script writing(Part part) {
    return OF_ONE_PART.computeIfAbsent(part, Scripts::assemble);
  }

  private static Script assemble(Part... parts) {
    return new Script(LuaAssembly.assemble("write", List.of(parts)));
  }
}
