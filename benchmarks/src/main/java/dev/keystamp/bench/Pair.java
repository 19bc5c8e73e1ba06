package dev.keystamp.bench;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.Cache;

/** Keystamp's and Redisson's JCache, configured alike, so that a row is written once for both. */
record Pair<K, V>(Table table, Cache<K, V> keystamp, Cache<K, V> redisson) {
  static final String REDISSON = "Redisson JCache";

  Pair<K, V> each(Consumer<Cache<K, V>> action) {
    action.accept(keystamp);
    action.accept(redisson);
    return this;
  }

  Pair<K, V> row(String name, List<Integer> threads, Function<Cache<K, V>, Call> call) {
    table.compare(
        name, threads, call.apply(keystamp), new Table.Peer(REDISSON, call.apply(redisson)));
    return this;
  }

  /** Compares the time of a job, which an untimed step prepares. */
  Pair<K, V> job(
      String name, int rounds, Consumer<Cache<K, V>> prepare, Consumer<Cache<K, V>> job) {
    Function<Cache<K, V>, Double> time =
        cache -> {
          prepare.accept(cache);
          return Table.millis(() -> Call.of(any -> job.accept(cache)).run(0));
        };
    table.compareCost(
        name, "ms", rounds, () -> time.apply(keystamp), REDISSON, () -> time.apply(redisson));
    return this;
  }
}
