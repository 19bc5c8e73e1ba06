package dev.keystamp.cli;

import dev.keystamp.RedisAccessException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import javax.cache.CacheException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the arguments, runs a command, and turns its failure into a message and an exit code. */
@Command(
    name = "keystamp",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    description = "Inspects and repairs Keystamp's caches in Redis.",
    subcommands = {
      ListCommand.class,
      KeysCommand.class,
      ShowCommand.class,
      WhyCommand.class,
      EvictCommand.class,
      ClearCommand.class,
      ChangedCommand.class,
      WatchCommand.class,
      FleetCommand.class,
      HotCommand.class,
      BigCommand.class,
      ScriptCommand.class,
      DoctorCommand.class
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Done.",
      "1:Nothing was found, a clear was not confirmed, or doctor found a fault.",
      "2:An argument or a setting is wrong, or a key is ambiguous.",
      "3:Redis is away, or refused the login or a command.",
      "4:The command itself failed."
    })
public final class Main {
  @Mixin final GlobalOptions options = new GlobalOptions();
  final InputStream in;
  final Terminal terminal;

  private Main(InputStream in, OutputStream out, OutputStream err) {
    this.in = in;
    this.terminal = new Terminal(out, err, () -> options.json);
  }

  /** Runs one command and exits with its code. */
  public static void main(String[] args) {
    // Unlike System.out, this stream lets a closed pipe be noticed.
    System.exit(run(args, System.in, new FileOutputStream(FileDescriptor.out), System.err));
  }

  static int run(String[] args, InputStream in, OutputStream out, OutputStream err) {
    Main main = new Main(in, out, err);
    return new CommandLine(main)
        .setExpandAtFiles(false) // The printed form of a UUID starts with @.
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
        .setOut(main.terminal.out)
        .setErr(main.terminal.err)
        .setParameterExceptionHandler((e, unused) -> main.misused(e))
        .setExecutionExceptionHandler((e, command, parsed) -> main.failed(e))
        .execute(args);
  }

  private int misused(ParameterException e) {
    CommandLine command = e.getCommandLine();
    if (e instanceof UnmatchedArgumentException unmatched) {
      terminal.error(describe(unmatched));
    } else {
      terminal.error(String.valueOf(e.getMessage()));
    }
    if (command.getParent() == null) {
      command.usage(terminal.err);
    } else {
      terminal.note("See: keystamp " + command.getCommandName() + " --help");
    }
    return Exit.MISUSE.code;
  }

  /** Repeats no argument but an option's name, since any other may be a password. */
  private static String describe(UnmatchedArgumentException e) {
    String first = e.getUnmatched().isEmpty() ? "" : e.getUnmatched().get(0);
    if (!first.startsWith("-")) {
      return e.getCommandLine().getParent() == null
          ? "Unknown command."
          : "Too many arguments. Give a Redis address as --url.";
    }
    String name =
        first.startsWith("--")
            ? first.split("=", 2)[0]
            : first.substring(0, Math.min(2, first.length()));
    return "Unknown option " + name + ". Put -- before a key that starts with a dash.";
  }

  private int failed(Exception e) {
    Exit exit;
    if (e instanceof Failure failure) {
      exit = failure.exit;
    } else if (e instanceof RedisAccessException) {
      exit = Exit.REDIS;
    } else {
      exit = e instanceof CacheException ? Exit.MISUSE : Exit.BROKEN;
    }
    terminal.error(exit == Exit.BROKEN ? e.toString() : String.valueOf(e.getMessage()));
    if (e instanceof RedisAccessException) {
      terminal.note("For advice, run keystamp doctor with the same settings.");
    }
    return exit.code;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"keystamp " + Objects.requireNonNullElse(version, "(not from a jar)")};
    }
  }
}
