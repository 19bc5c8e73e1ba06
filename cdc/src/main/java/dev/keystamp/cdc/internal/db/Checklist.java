package dev.keystamp.cdc.internal.db;

import dev.keystamp.spi.inspect.Finding;
import java.util.ArrayList;
import java.util.List;

/** Collects all that is wrong, so that one round of repairs is enough. */
final class Checklist {
  private final List<Finding> findings = new ArrayList<>();

  void require(boolean holds, String otherwise, String advice) {
    if (!holds) {
      findings.add(Finding.fail(Obstacle.CHECK, otherwise, advice));
    }
  }

  List<Finding> findings() {
    return findings;
  }
}
