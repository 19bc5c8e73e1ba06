package dev.keystamp.cli;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.ManagerRuntime;
import java.io.IOException;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/** A command that runs with a connection to Redis. */
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand @Nullable Main parent;

  abstract Exit run(Session session) throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    Main main = requireNonNull(parent);
    try (URLClassLoader loader = main.options.openLoader();
        ManagerRuntime host = new ManagerRuntime(main.options.settings(loader), loader)) {
      Redis redis = new Redis(host.transport());
      return run(new Session(host, redis, loader, main.in, main.terminal)).code;
    }
  }
}
