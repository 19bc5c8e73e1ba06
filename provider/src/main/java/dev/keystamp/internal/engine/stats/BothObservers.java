package dev.keystamp.internal.engine.stats;

import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.MissCause;
import java.util.function.Supplier;

/** Lets two observers hear of one cache. */
record BothObservers(CacheObserver first, CacheObserver second) implements CacheObserver {
  @Override
  public void nearHit() {
    first.nearHit();
    second.nearHit();
  }

  @Override
  public void missed(MissCause cause) {
    first.missed(cause);
    second.missed(cause);
  }

  @Override
  public void waitedForLease(long nanos) {
    first.waitedForLease(nanos);
    second.waitedForLease(nanos);
  }

  @Override
  public <T> T load(int keys, Supplier<T> loader) {
    return first.load(keys, () -> second.load(keys, loader));
  }

  @Override
  public void refusedFill() {
    first.refusedFill();
    second.refusedFill();
  }

  @Override
  public void failedFill() {
    first.failedFill();
    second.failedFill();
  }

  @Override
  public void staleServe() {
    first.staleServe();
    second.staleServe();
  }

  @Override
  public void undecodable(Undecodable cause) {
    first.undecodable(cause);
    second.undecodable(cause);
  }

  @Override
  public void droppedEvent() {
    first.droppedEvent();
    second.droppedEvent();
  }

  @Override
  public void roundTrip(RoundTrip kind, boolean failed, long nanos) {
    first.roundTrip(kind, failed, nanos);
    second.roundTrip(kind, failed, nanos);
  }

  @Override
  public void waitedForNearCaches(String slowest, long nanos) {
    first.waitedForNearCaches(slowest, nanos);
    second.waitedForNearCaches(slowest, nanos);
  }

  @Override
  public void verified(boolean differed) {
    first.verified(differed);
    second.verified(differed);
  }
}
