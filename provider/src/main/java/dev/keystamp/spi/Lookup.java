package dev.keystamp.spi;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a read of one key found.
 *
 * @param <V> the type of values
 */
public interface Lookup<V> {
  /** The result in one word. */
  enum Status {
    HIT,
    /** A load found no such row a short while ago. */
    ABSENT,
    /** Also when Redis is away, or the key cannot be encoded. */
    MISS
  }

  /** What the caller will do after a miss, and so what a look-up takes for it. */
  enum OnMiss {
    /** It stores nothing. */
    NOTHING,
    /**
     * It loads, without waiting for anybody. Its token may be dropped unused. Outside a transaction
     * the token costs a second round trip.
     */
    LOAD,
    /**
     * It loads only if nobody else does, in any JVM; otherwise the look-up waits for that result.
     * Others wait for its token, so it must be filled, failed or closed. If the load that it waited
     * for fails in this JVM, the look-up throws what was given to {@link FillToken#fail}. A
     * transaction that {@linkplain Transaction#noteWrite writes} can share nothing, so there this
     * is {@link #LOAD}.
     */
    LOAD_ONCE
  }

  /** What was found. */
  Status status();

  /** The caller's own copy of the value on a hit, otherwise null. */
  @Nullable V value();

  /**
   * The right to store what the caller loads next. It is never null: where nothing can be stored,
   * it does nothing.
   *
   * <p>With the {@code verify} setting, a share of the hits of callers that would load are reported
   * as misses, and their tokens compare the loaded value with the entry. An integration need do
   * nothing for that.
   */
  FillToken<V> token();

  /**
   * Whether this is a hit that was stored before that {@link System#nanoTime}, and so is no newer
   * than a snapshot that was taken after it.
   */
  boolean storedBefore(long nanos);

  /**
   * If this is a hit past {@code fresh-for}, has one JVM run the loader in the background. It does
   * not block.
   */
  void refreshIfDue(Supplier<NewEntry<V>> loader);
}
