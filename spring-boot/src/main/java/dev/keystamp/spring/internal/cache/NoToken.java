package dev.keystamp.spring.internal.cache;

import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.NewEntry;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The token of a read that threw, which gives no right to store anything. */
enum NoToken implements FillToken<Object> {
  INSTANCE;

  @Override
  public CompletionStage<Boolean> fill(NewEntry<Object> loaded) {
    return CompletableFuture.completedFuture(false);
  }

  @Override
  public @Nullable Object fail(Throwable failure) {
    return null;
  }

  @Override
  public FillToken<Object> loadedBy(Object loader) {
    return this;
  }

  @Override
  public FillToken<Object> comparedBy(BiPredicate<? super Object, ? super Object> same) {
    return this;
  }

  @Override
  public void close() {}
}
