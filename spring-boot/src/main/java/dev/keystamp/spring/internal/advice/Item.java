package dev.keystamp.spring.internal.advice;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has one key in a call: the whole call, or one id of a method over many. */
final class Item {
  /** The arguments that its expressions and key generator see. */
  final Object[] args;

  /** The misses that its loaded value answers. */
  final List<ResolvedCache.Miss> misses = new ArrayList<>(0);

  private boolean hit;
  private boolean known;
  private @Nullable Object value;

  Item(Object[] args) {
    this.args = args;
  }

  void found(@Nullable Object cached) {
    hit = true;
    returned(cached);
  }

  void returned(@Nullable Object result) {
    known = true;
    value = result;
  }

  /** The method runs, and has yet to say anything of this item. */
  void forgetValue() {
    known = false;
    value = null;
  }

  boolean isHit() {
    return hit;
  }

  /** False if the method's result has left this item out. */
  boolean hasValue() {
    return known;
  }

  @Nullable Object value() {
    return value;
  }
}
