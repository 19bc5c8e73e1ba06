package dev.keystamp.spi.follow;

import java.util.Optional;
import java.util.Set;

/** What a {@link Follower} needs of one manager. A call that fails in Redis throws. */
public interface Feed {
  /** Where the database is. A user or password that is not set is empty. */
  record Database(String url, String user, String password) {
    @Override
    public String toString() {
      return "the database of keystamp.follow.url";
    }
  }

  /**
   * What all JVMs under the prefix want followed.
   *
   * @param time a reading of Redis's clock, taken during the call
   */
  record Demand(long time, Set<FollowedCache> caches, Set<KeyPattern> patterns) {}

  /** The settings {@code keystamp.follow}. */
  Database database();

  /** The setting {@code keystamp.prefix}. Each prefix has a feed of its own. */
  String prefix();

  /** Asks Redis. */
  Demand demand();

  /** Becomes the leader, unless there is one. */
  Optional<Lead> tryLead();
}
