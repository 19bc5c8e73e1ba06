package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.CacheEntry;
import dev.keystamp.internal.engine.write.Step.Keep;
import dev.keystamp.internal.engine.write.Step.Replace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;

/** Tells the writer of decided changes. An edit that the writer did not take fails. */
final class WriteThrough<K, V> {
  private final CacheWriter<K, V> writer;

  WriteThrough(CacheWriter<K, V> writer) {
    this.writer = writer;
  }

  /**
   * Offers the steps that change an entry, and returns all steps with those that were not taken
   * abandoned. Unless they are a bulk call's, each is offered, and fails, by itself.
   */
  List<Step<K, V>> write(List<Step<K, V>> steps, boolean bulk) {
    if (!bulk && steps.size() > 1) {
      return steps.stream().flatMap(step -> write(List.of(step), false).stream()).toList();
    }
    Map<Edit<K, V>, Cache.Entry<? extends K, ? extends V>> written = new LinkedHashMap<>();
    Map<Edit<K, V>, Object> deleted = new LinkedHashMap<>();
    for (Step<K, V> step : steps) {
      if (step instanceof Replace<K, V> replace && step.edit().intent.callsWriter) {
        K key = requireNonNull(step.edit().intent.key);
        V value = replace.value();
        if (value == null) {
          deleted.put(step.edit(), key);
        } else {
          written.put(step.edit(), new CacheEntry<>(key, value, 0));
        }
      }
    }
    offer(written, bulk ? writer::writeAll : entries -> entries.forEach(writer::write));
    offer(deleted, bulk ? writer::deleteAll : keys -> keys.forEach(writer::delete));
    List<Step<K, V>> left = new ArrayList<>(steps);
    left.replaceAll(
        step ->
            written.containsKey(step.edit()) || deleted.containsKey(step.edit())
                ? Keep.abandoning(step.edit(), step.premise())
                : step);
    return left;
  }

  /**
   * Leaves only the edits that the writer did not take. A bulk writer that throws has taken what it
   * removed from the collection; if that is all, the first edit reports the failure.
   */
  private <T> void offer(Map<Edit<K, V>, T> items, Consumer<Collection<T>> call) {
    if (items.isEmpty()) {
      return;
    }
    Set<T> left = new LinkedHashSet<>(items.values());
    try {
      call.accept(left);
      items.clear();
    } catch (Exception e) {
      CacheWriterException failure =
          e instanceof CacheWriterException own ? own : new CacheWriterException(e);
      if (left.isEmpty()) {
        items.keySet().iterator().next().fail(failure);
      }
      items.values().retainAll(left);
      items.keySet().forEach(edit -> edit.fail(failure));
    }
  }
}
