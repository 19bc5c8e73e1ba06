package dev.keystamp.cli;

import static java.util.Objects.requireNonNull;

import dev.keystamp.spi.inspect.Inspector;
import dev.keystamp.spi.observe.Monitor;
import java.io.IOException;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import javax.cache.CacheManager;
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
        CacheManager manager = main.options.openManager(loader)) {
      return run(new Session(Inspector.of(manager), Monitor.of(manager), main.in, main.terminal))
          .code;
    }
  }
}
