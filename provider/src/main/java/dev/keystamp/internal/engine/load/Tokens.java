package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.EntryTerms;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.NewEntry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The {@link FillToken}s that integrations get. */
final class Tokens<K, V> {
  private static final CompletionStage<Boolean> NOT_STORED =
      CompletableFuture.completedStage(false);

  private final Loads<K, V> loads;
  private final Verifier<K, V> verifier;

  Tokens(Loads<K, V> loads, Verifier<K, V> verifier) {
    this.loads = loads;
    this.verifier = verifier;
  }

  /** One that does nothing. */
  static <V> FillToken<V> none() {
    return new InertToken<>();
  }

  FillToken<V> filling(Load<K, V> load, @Nullable Snapshot snapshot) {
    return new FillingToken(load, snapshot);
  }

  FillToken<V> verifying(Reading<V> hit, @Nullable Snapshot snapshot) {
    return new VerifyingToken(hit, snapshot);
  }

  private static class InertToken<V> implements FillToken<V> {
    @Override
    public CompletionStage<Boolean> fill(NewEntry<V> loaded) {
      return NOT_STORED;
    }

    @Override
    public @Nullable V fail(Throwable failure) {
      return null;
    }

    @Override
    public FillToken<V> loadedBy(Object loader) {
      return this;
    }

    @Override
    public FillToken<V> comparedBy(BiPredicate<? super V, ? super V> same) {
      return this;
    }

    @Override
    public void close() {}
  }

  private final class FillingToken extends InertToken<V> {
    private final Load<K, V> load;
    private final @Nullable Snapshot snapshot;
    private final AtomicBoolean used = new AtomicBoolean();

    FillingToken(Load<K, V> load, @Nullable Snapshot snapshot) {
      this.load = load;
      this.snapshot = snapshot;
      load.counted = true;
    }

    @Override
    public CompletionStage<Boolean> fill(NewEntry<V> loaded) {
      if (used.getAndSet(true) || load.basis == null) {
        return NOT_STORED;
      }
      if (snapshot != null && snapshot.writes()) {
        fillAfterCommit(loaded, snapshot);
        return NOT_STORED;
      }
      loads.fills().prepareLeniently(load, loaded.value(), EntryTerms.of(loaded), true);
      loads.fills().sendLater(List.of(load));
      loads.share(List.of(load));
      return load.stored.thenApply(applied -> applied && load.encoded != null);
    }

    /** The row may be uncommitted, so whoever waits for it must load it for itself. */
    private void fillAfterCommit(NewEntry<V> loaded, Snapshot writing) {
      Load<K, V> later = new Load<>(load.key, load.redisKey, 0);
      later.basis = load.basis;
      later.replaces = load.replaces;
      later.counted = true;
      loads.abandon(List.of(load));
      loads.fills().prepareLeniently(later, loaded.value(), EntryTerms.of(loaded), true);
      writing.afterCommit(() -> loads.fills().sendLater(List.of(later)), later.weight());
      Encoded encoded = later.encoded;
      if (encoded != null && encoded.hasValue()) {
        writing.keep(load.redisKey, encoded.payload());
      }
    }

    @Override
    public @Nullable V fail(Throwable failure) {
      return !used.getAndSet(true) && loads.fail(List.of(load), failure, true) ? load.value : null;
    }

    @Override
    public void close() {
      if (!used.getAndSet(true)) {
        loads.abandon(List.of(load));
      }
    }
  }

  private final class VerifyingToken extends InertToken<V> {
    private final Reading<V> hit;
    private final @Nullable Snapshot snapshot;
    private final AtomicBoolean used = new AtomicBoolean();
    private volatile Object loader = "its loader";
    private volatile @Nullable BiPredicate<? super V, ? super V> same;

    VerifyingToken(Reading<V> hit, @Nullable Snapshot snapshot) {
      this.hit = hit;
      this.snapshot = snapshot;
    }

    @Override
    public CompletionStage<Boolean> fill(NewEntry<V> loaded) {
      if (!used.getAndSet(true)) {
        Runnable conclusion = verifier.compare(hit, loaded.value(), same, loader);
        if (snapshot != null && snapshot.writes()) {
          snapshot.afterCommit(conclusion, 256);
        } else {
          conclusion.run();
        }
      }
      return NOT_STORED;
    }

    /** Without the check this would have been a hit. */
    @Override
    public @Nullable V fail(Throwable failure) {
      return used.getAndSet(true) ? null : hit.value();
    }

    @Override
    public FillToken<V> loadedBy(Object by) {
      loader = by;
      return this;
    }

    @Override
    public FillToken<V> comparedBy(BiPredicate<? super V, ? super V> comparison) {
      same = comparison;
      return this;
    }

    @Override
    public void close() {
      used.set(true);
    }
  }
}
