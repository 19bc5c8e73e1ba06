package dev.keystamp.spring.internal.cache;

import dev.keystamp.spi.FillToken;
import dev.keystamp.spring.internal.tx.Change;
import dev.keystamp.spring.internal.tx.JoinedTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What an annotation asks of Keystamp's caches through code that knows only Spring's {@code Cache},
 * such as a decorator or the interceptor for JCache's annotations. While a recording is on, a miss
 * on that thread takes a token, a put of the same key answers it, and other changes are only
 * collected.
 */
public final class Recording {
  private static final ThreadLocal<@Nullable Recording> ON = new ThreadLocal<>();

  private record Miss(SpringCache cache, Object key) {}

  private final @Nullable JoinedTransaction transaction;
  private final Object loader;
  private final Map<Miss, FillToken<Object>> misses = new HashMap<>();
  private final List<Change> changes = new ArrayList<>();
  private Terms terms = Terms.NONE;

  /**
   * Reads are made in this transaction.
   *
   * @param loader names the method that answers the misses
   */
  public Recording(@Nullable JoinedTransaction transaction, Object loader) {
    this.transaction = transaction;
    this.loader = loader;
  }

  /** For work that reads nothing. */
  public static Recording ofChanges() {
    return new Recording(null, "no loader");
  }

  static @Nullable Recording current() {
    return ON.get();
  }

  /** Records what the work does. */
  public <T extends @Nullable Object> T of(Supplier<T> work) {
    return during(this, work);
  }

  /** Records work whose puts are on these terms. */
  public void of(Terms ofPuts, Runnable work) {
    terms = ofPuts;
    of(
        () -> {
          work.run();
          return true;
        });
  }

  /** Runs the application's own code, whose calls are its own. */
  public static <T extends @Nullable Object> T paused(Supplier<T> work) {
    return during(null, work);
  }

  private static <T extends @Nullable Object> T during(
      @Nullable Recording recording, Supplier<T> work) {
    Recording before = ON.get();
    ON.set(recording);
    try {
      return work.get();
    } finally {
      ON.set(before);
    }
  }

  /** Hands over the changes that have been collected since the last call. */
  public List<Change> takeChanges() {
    List<Change> taken = List.copyOf(changes);
    changes.clear();
    return taken;
  }

  @Nullable JoinedTransaction transaction() {
    return transaction;
  }

  Terms terms() {
    return terms;
  }

  void add(Change change) {
    changes.add(change);
  }

  void missed(SpringCache cache, Object key, FillToken<Object> token) {
    misses.put(new Miss(cache, key), token.loadedBy(loader));
  }

  @Nullable FillToken<Object> answer(SpringCache cache, Object key) {
    return misses.remove(new Miss(cache, key));
  }
}
