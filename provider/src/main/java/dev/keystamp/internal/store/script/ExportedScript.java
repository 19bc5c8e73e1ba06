package dev.keystamp.internal.store.script;

import static java.util.stream.Collectors.joining;

import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Routine;
import dev.keystamp.internal.store.op.WriteOps.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Puts together the script with which other languages invalidate. It holds the very script that a
 * JVM sends, so the two cannot differ in effect.
 */
public final class ExportedScript {
  /** The id under which such clients write. Those of JVMs are odd, and 0 is nobody's. */
  private static final long CALLER = 2;

  private ExportedScript() {}

  /** Takes all partitions of one cache. */
  public static String of(List<Partition> partitions, int database) {
    Partition first = partitions.get(0);
    ClientIdentity caller = new ClientIdentity(CALLER, 0, List.of(), Duration.ZERO, database);
    Op removal = Write.removal(first.entry(new byte[] {'*'}));
    List<byte[]> sideKeys = new ArrayList<>();
    SideKeys.ofWrites(first, List.of(removal), sideKeys);
    return "%sreturn invalidate({%s}, {%s}, %s, %s,\nfunction(KEYS, ARGV)\n%send,\nfunction(KEYS, ARGV)\n%send)\n"
        .formatted(
            code("invalidate", List.of()),
            partitions.stream().map(each -> quote(each.control())).collect(joining(", ")),
            sideKeys.stream()
                .map(key -> quote(Arrays.copyOfRange(key, first.control().length, key.length)))
                .collect(joining(", ")),
            quote(
                ((ScriptedPartition) first)
                    .writesOf(caller, partitions.size())
                    .timelessPlan(removal)),
            quote(first.dialect().spelling().spell(0, new byte[] {'}'})),
            code("inspect", List.of()),
            code("write", List.of(removal.routine().part())));
  }

  private static String code(String main, List<Routine.Part> parts) {
    return LuaAssembly.assemble(main, parts)
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.startsWith("--"))
        .collect(joining("\n", "", "\n"));
  }

  private static String quote(byte[] bytes) {
    StringBuilder text = new StringBuilder("'");
    for (byte each : bytes) {
      boolean plain = each >= ' ' && each <= '~' && each != '\'' && each != '\\';
      text.append(
          plain ? Character.toString(each) : String.format(Locale.ROOT, "\\%03d", each & 0xff));
    }
    return text.append('\'').toString();
  }
}
