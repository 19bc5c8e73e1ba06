package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.write.Conclusion.Done;
import dev.keystamp.internal.engine.write.Conclusion.Failed;
import dev.keystamp.internal.store.layout.RedisKey;
import org.jspecify.annotations.Nullable;

/**
 * One caller's change of one key, from its intent to its conclusion. One thread at a time has it.
 */
final class Edit<K, V> {
  final Intent<K, V> intent;
  final RedisKey key;

  /** The intent's value, if it has one. */
  final Encoded encoded;

  private @Nullable Conclusion<V> conclusion;

  Edit(Intent<K, V> intent, RedisKey key, Encoded encoded) {
    this.intent = intent;
    this.key = key;
    this.encoded = encoded;
  }

  /** Takes the latest try's conclusion. A failure stands, whatever comes after it. */
  void conclude(Conclusion<V> latest) {
    if (!failed()) {
      conclusion = latest;
    }
  }

  void fail(RuntimeException cause) {
    conclude(new Failed<>(cause));
  }

  boolean failed() {
    return conclusion instanceof Failed;
  }

  boolean succeeded() {
    return conclusion instanceof Done;
  }

  boolean finished() {
    return succeeded() || failed();
  }

  /** Returns the outcome of a finished edit, or throws its failure. */
  Outcome<V> outcome() {
    if (conclusion instanceof Failed<V> failed) {
      throw failed.cause();
    }
    return ((Done<V>) requireNonNull(conclusion)).outcome();
  }
}
