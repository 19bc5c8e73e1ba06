package dev.keystamp.bench;

import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One timed call. */
interface Call {
  /** Makes the call for a random number that is not negative, and returns its result. */
  @Nullable Object run(int random);

  /** A call that has no result. */
  static Call of(IntConsumer action) {
    return random -> {
      action.accept(random);
      return null;
    };
  }

  /** A read that must hit, so that no contender is timed on misses. */
  static Call hit(Call read) {
    return random -> Objects.requireNonNull(read.run(random), "a read missed");
  }
}
