package dev.keystamp.cli;

import dev.keystamp.spi.inspect.Finding;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "doctor",
    description = {
      "Checks the connection, TLS, ACL, the server's features, eviction, persistence and round-trip time.",
      "To try the permissions, it fills a scratch cache under the prefix and deletes it again."
    })
final class DoctorCommand extends Subcommand {
  record Row(
      String check, String level, @Nullable String node, String message, @Nullable String advice) {}

  private boolean faulty;

  @Override
  Exit run(Session session) {
    boolean reached = session.inspector().diagnose(finding -> print(session.terminal(), finding));
    return !reached ? Exit.REDIS : faulty ? Exit.NEGATIVE : Exit.DONE;
  }

  private void print(Terminal terminal, Finding finding) {
    faulty |= finding.level() == Finding.Level.FAIL;
    String level = Units.word(finding.level());
    String node = finding.node() == null ? "" : finding.node() + ": ";
    List<String> lines = new ArrayList<>();
    lines.add("%-4s  %-11s  %s%s".formatted(level, finding.check(), node, finding.message()));
    if (finding.advice() != null) {
      lines.add("%-4s  %-11s  %s".formatted("", "", finding.advice()));
    }
    terminal.result(
        new Row(finding.check(), level, finding.node(), finding.message(), finding.advice()),
        lines);
  }
}
