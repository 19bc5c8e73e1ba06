package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One operation for the script that writes. */
public interface Op {
  /** Where it runs. */
  Partition partition();

  /** The key that it is on, or null if it is on the whole partition. */
  default @Nullable RedisKey key() {
    return null;
  }

  /** The Lua function that runs it. */
  Routine routine();

  /** That function's operands, in the order of its parameters. */
  default void operands(Operands out) {}

  /** What it stores or, as a body, the name of what it is about. */
  default Content content() {
    return Content.NONE;
  }

  /** Whether its reply has the live record that it found. */
  default boolean showsRecord() {
    return false;
  }

  /** Whether it may replace, remove or shorten what near caches hold. */
  default boolean invalidates() {
    return false;
  }

  /** What has to be made good if it fails, whether or not it ran. */
  default List<Owed> ifFailed() {
    return List.of();
  }

  /** An operation on one key. */
  interface OnKey extends Op {
    /** An entry's key or, for the lease of a load by secondary key, a bookkeeping key. */
    @Override
    RedisKey key();

    @Override
    default Partition partition() {
      return key().partition();
    }
  }

  /** An operation that may change or remove its entry. */
  interface Changing extends OnKey {
    @Override
    default boolean invalidates() {
      return true;
    }

    @Override
    default List<Owed> ifFailed() {
      return List.of(new Owed.Entry(key(), Owed.Reach.LOADED_OR_OLDER));
    }
  }
}
