package dev.keystamp.cdc.internal.plan;

import dev.keystamp.cdc.internal.db.Change;
import dev.keystamp.cdc.internal.db.Relation;
import dev.keystamp.spi.follow.KeyPattern;
import java.util.List;

/**
 * What the changes of one relation do to a cache.
 *
 * @param action notes the effect of a change to one row
 */
public record Rule(Relation relation, Action action) {
  /** The effect of a change to one row. */
  public interface Action {
    void note(Change change, Effects effects);
  }

  /** Collects what is to be done to one cache. */
  public interface Effects {
    void invalidate(KeyPattern pattern, List<String> values);

    void invalidate(String key);

    void clear();
  }
}
