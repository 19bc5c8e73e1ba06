package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.CacheEntry;
import dev.keystamp.internal.engine.write.Step.Plan;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.Cache;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;

/** Tells the writer of decided changes. A step that the writer did not take fails. */
final class WriteThrough<K, V> {
  private final CacheWriter<K, V> writer;

  WriteThrough(CacheWriter<K, V> writer) {
    this.writer = writer;
  }

  /** Unless they are a bulk call's, each step is offered, and fails, by itself. */
  void write(List<Step<K, V>> steps, boolean bulk) {
    if (!bulk && steps.size() > 1) {
      steps.forEach(step -> write(List.of(step), false));
      return;
    }
    this.<Cache.Entry<? extends K, ? extends V>>offer(
        steps,
        Plan.STORE,
        step -> new CacheEntry<>(requireNonNull(step.intent.key), requireNonNull(step.value), 0),
        bulk ? writer::writeAll : entries -> entries.forEach(writer::write));
    this.<Object>offer(
        steps,
        Plan.REMOVE,
        step -> requireNonNull(step.intent.key),
        bulk ? writer::deleteAll : keys -> keys.forEach(writer::delete));
  }

  /** A bulk writer that throws has taken what it removed from the collection. */
  private <T> void offer(
      List<Step<K, V>> steps,
      Plan plan,
      Function<Step<K, V>, T> itemOf,
      Consumer<Collection<T>> call) {
    Map<Step<K, V>, T> items = new LinkedHashMap<>();
    for (Step<K, V> step : steps) {
      if (step.plan == plan && step.intent.callsWriter) {
        items.put(step, itemOf.apply(step));
        step.wroteThrough = true;
      }
    }
    if (items.isEmpty()) {
      return;
    }
    Set<T> left = new LinkedHashSet<>(items.values());
    try {
      call.accept(left);
    } catch (Exception e) {
      CacheWriterException failure =
          e instanceof CacheWriterException own ? own : new CacheWriterException(e);
      items.forEach(
          (step, item) -> {
            if (left.contains(item)) {
              step.fail(failure);
            }
          });
      if (left.isEmpty()) {
        steps.get(0).failure = failure;
      }
    }
  }
}
