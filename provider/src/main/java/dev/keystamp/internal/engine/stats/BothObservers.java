package dev.keystamp.internal.engine.stats;

import dev.keystamp.internal.codec.UndecodableException;
import dev.keystamp.internal.store.RoundTrips;
import java.util.function.Supplier;

/** Lets two observers hear of one cache. */
public record BothObservers(Observer first, Observer second) implements Observer {
  @Override
  public void nearHit() {
    first.nearHit();
    second.nearHit();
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
  public void staleServe() {
    first.staleServe();
    second.staleServe();
  }

  @Override
  public void undecodable(UndecodableException.Reason reason) {
    first.undecodable(reason);
    second.undecodable(reason);
  }

  @Override
  public void droppedEvent() {
    first.droppedEvent();
    second.droppedEvent();
  }

  @Override
  public void roundTrip(RoundTrips.Kind kind, boolean failed, long nanos) {
    first.roundTrip(kind, failed, nanos);
    second.roundTrip(kind, failed, nanos);
  }
}
