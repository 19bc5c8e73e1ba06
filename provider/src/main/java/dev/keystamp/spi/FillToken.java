package dev.keystamp.spi;

import java.util.concurrent.CompletionStage;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The right to store one load's result, unless the key changes first. It belongs to no thread. Only
 * the first of {@link #fill}, {@link #fail} and {@link #close} counts.
 *
 * @param <V> the type of values
 */
public interface FillToken<V> extends AutoCloseable {
  /**
   * Sends the result, as it is now, on its way. This neither blocks nor throws, and later calls in
   * this JVM find the entry. Fills that follow each other closely travel together, so there is no
   * bulk form. A value that cannot be stored is counted, and warned of once.
   *
   * <p>In a transaction that writes, the result waits for the commit.
   *
   * @return whether Redis stored it; false at once if it waits for a commit. It never fails.
   */
  CompletionStage<Boolean> fill(NewEntry<V> loaded);

  /**
   * Reports that the load failed. Those in this JVM who waited for it get the same failure. This
   * blocks only if there is an expired value to check.
   *
   * @return a value to answer with instead, if {@code stale-if-error} allows one
   */
  @Nullable V fail(Throwable failure);

  /** Names the loader, for the log line of {@code verify}. Returns this token. */
  FillToken<V> loadedBy(Object loader);

  /**
   * Has {@code verify} ask this whether the cached and the loaded value are the same, and returns
   * this token. Otherwise it compares their fields.
   */
  FillToken<V> comparedBy(BiPredicate<? super V, ? super V> same);

  /** Gives the right up, so that a waiter loads. It does not block. */
  @Override
  void close();
}
