package dev.keystamp.internal.engine.follow;

import dev.keystamp.spi.inspect.Finding;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each of the leader's findings once for as long as it lasts. */
final class FindingsLog {
  private static final Logger LOG = LoggerFactory.getLogger(FindingsLog.class);

  private Set<Finding> told = Set.of();

  synchronized void tell(List<Finding> findings) {
    for (Finding finding : findings) {
      if (told.contains(finding)) {
        continue;
      }
      if (finding.level() == Finding.Level.FAIL) {
        LOG.error("{} {}", finding.message(), finding.advice());
      } else {
        LOG.warn("{} {}", finding.message(), finding.advice());
      }
    }
    told = Set.copyOf(findings);
  }
}
