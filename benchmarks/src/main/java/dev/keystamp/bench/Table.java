package dev.keystamp.bench;

import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Lets contenders take turns at the same work, and prints each comparison as a Markdown row. */
final class Table {
  private static final int ROUNDS = Integer.getInteger("bench.rounds", 5);
  private static final Duration WINDOW = Duration.ofMillis(Long.getLong("bench.window", 400));
  private static final Duration WARM_UP = Duration.ofMillis(Long.getLong("bench.warm", 2000));
  private static final Pattern ROWS = Pattern.compile(System.getProperty("bench.rows", ""));
  private static final double IN_PROCESS_PER_SECOND = 500_000;

  /** A peer, or another way of using Keystamp. */
  record Peer(String name, Call call) {}

  private final RedisDeployment redis;
  private boolean headed;

  Table(RedisDeployment redis) {
    this.redis = redis;
  }

  static boolean wanted(String row) {
    return ROWS.matcher(row).find();
  }

  /** Compares calls a second at each number of threads. */
  void compare(String row, List<Integer> threadCounts, Call ours, Peer... peers) {
    if (!wanted(row)) {
      return;
    }
    List<Call> calls = new ArrayList<>(List.of(ours));
    List.of(peers).forEach(peer -> calls.add(peer.call));
    // On one thread, since many would starve the compiler on a small machine.
    List<Integer> sampling = new ArrayList<>();
    for (Call call : calls) {
      double rate = Window.run(call, 1, WARM_UP, new ConcurrentHistogram(2), 8).callsPerSecond();
      sampling.add(rate > IN_PROCESS_PER_SECOND ? 1024 : rate > 2000 ? 8 : 1);
    }
    for (int threads : threadCounts) {
      List<Tally> tallies = calls.stream().map(call -> new Tally()).toList();
      for (int round = threads == 1 ? 0 : -1; round < ROUNDS; round++) {
        for (int turn = 0; turn < calls.size(); turn++) {
          int i = Math.floorMod(turn + round, calls.size());
          (round < 0 ? new Tally() : tallies.get(i))
              .measure(calls.get(i), threads, sampling.get(i));
        }
      }
      for (int i = 0; i < peers.length; i++) {
        print(row, threads, peers[i].name, tallies.get(0), tallies.get(i + 1));
      }
    }
  }

  /** Compares a quantity of which less is better, such as the time of one long job. */
  void compareCost(
      String row,
      String unit,
      int rounds,
      DoubleSupplier ours,
      String peer,
      DoubleSupplier theirs) {
    if (!wanted(row)) {
      return;
    }
    List<Double> own = new ArrayList<>();
    List<Double> other = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      own.add(ours.getAsDouble());
      other.add(theirs.getAsDouble());
    }
    line(
        row,
        "",
        peer,
        number(median(own)) + " " + unit,
        number(median(other)) + " " + unit,
        median(other) / median(own),
        "",
        "");
  }

  /** The milliseconds that a job takes. */
  static double millis(Supplier<?> job) {
    long start = System.nanoTime();
    var unused = job.get();
    return (System.nanoTime() - start) / 1e6;
  }

  /** The sum of a field of INFO over all masters. */
  double info(String section, String field) {
    double sum = 0;
    for (RedisServer master : redis.masters()) {
      sum +=
          master
              .call(client -> client.info(section))
              .lines()
              .filter(line -> line.matches(field + ":.*"))
              .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(':') + 1)))
              .sum();
    }
    return sum;
  }

  private void print(String row, int threads, String peer, Tally ours, Tally theirs) {
    List<Double> ratios = new ArrayList<>();
    for (int i = 0; i < ours.rates.size(); i++) {
      ratios.add(ours.rates.get(i) / theirs.rates.get(i));
    }
    line(
        row,
        Integer.toString(threads),
        peer,
        number(median(ours.rates)) + "/s",
        number(median(theirs.rates)) + "/s",
        median(ratios),
        number(ours.p99()) + " / " + number(theirs.p99()),
        number(ours.cpu()) + " / " + number(theirs.cpu()));
  }

  private void line(
      String row,
      String threads,
      String peer,
      String ours,
      String theirs,
      double ratio,
      String p99,
      String cpu) {
    if (!headed) {
      headed = true;
      System.out.println(
          "| Call | Threads | Beside | Keystamp | Other | Ratio | p99, us | Redis CPU a call, us |");
      System.out.println("|---|--:|---|--:|--:|--:|--:|--:|");
    }
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %s | %s | %s | %.2fx | %s | %s |%n",
        row,
        threads,
        peer,
        ours,
        theirs,
        ratio,
        p99,
        cpu);
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 1 ? "%.1f" : "%.2f", value);
  }

  private static double median(List<Double> values) {
    return values.stream().sorted(Comparator.naturalOrder()).toList().get(values.size() / 2);
  }

  private final class Tally {
    final List<Double> rates = new ArrayList<>();
    final Histogram latencies = new ConcurrentHistogram(2);
    double cpuSeconds;
    long calls;

    void measure(Call call, int threads, int sampling) {
      double before = info("cpu", "used_cpu_(sys|user)");
      Window.Result result = Window.run(call, threads, WINDOW, latencies, sampling);
      cpuSeconds += info("cpu", "used_cpu_(sys|user)") - before;
      rates.add(result.callsPerSecond());
      calls += result.calls();
    }

    double p99() {
      return latencies.getValueAtPercentile(99) / 1e3;
    }

    double cpu() {
      return cpuSeconds * 1e6 / calls;
    }
  }
}
