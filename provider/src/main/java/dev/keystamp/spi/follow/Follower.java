package dev.keystamp.spi.follow;

import dev.keystamp.spi.inspect.Finding;
import java.util.List;

/** Reads a database's log. The provider finds it with {@link java.util.ServiceLoader}. */
public interface Follower {
  /** Runs for leader, and leads when it wins, until the thread is interrupted. */
  void follow(Feed feed);

  /** Checks the database against what the feed asks for. It changes nothing in either. */
  List<Finding> diagnose(Feed feed);
}
