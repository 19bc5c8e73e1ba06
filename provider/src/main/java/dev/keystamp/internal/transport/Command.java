package dev.keystamp.internal.transport;

import java.util.List;

/** What a {@link Batcher} asks of Redis. */
public sealed interface Command {

  /** A plain command; the first word is its name. */
  record Plain(List<byte[]> words) implements Command {}

  /** A script call. The transport loads the script where Redis does not have it. */
  record Eval(Script script, List<byte[]> keys, List<byte[]> arguments) implements Command {}
}
