package dev.keystamp.bench;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * One short JMH run of one call. It runs in this JVM, so that contenders can take turns with their
 * connections open and their code compiled.
 */
@State(Scope.Thread)
public class Window {
  private static final LongAdder CALLS = new LongAdder();
  private static volatile Call current = random -> null;
  private static volatile Histogram currentLatencies = new ConcurrentHistogram(2);
  private static volatile int currentMask;

  /** What a window came to. */
  record Result(double callsPerSecond, long calls) {}

  private final Call call = current;
  private final Histogram latencies = currentLatencies;
  private final int mask = currentMask;
  private long count;

  /** JMH makes one for each thread. */
  public Window() {}

  /** Times one call in {@code sampling}, a power of two, for the latencies. */
  static Result run(Call call, int threads, Duration length, Histogram latencies, int sampling) {
    current = call;
    currentLatencies = latencies;
    currentMask = sampling - 1;
    try {
      double score =
          new Runner(
                  new OptionsBuilder()
                      .include(Window.class.getName())
                      .forks(0)
                      .threads(threads)
                      .warmupIterations(0)
                      .measurementIterations(1)
                      .measurementTime(TimeValue.milliseconds(length.toMillis()))
                      .timeUnit(TimeUnit.SECONDS)
                      .shouldFailOnError(true)
                      .verbosity(VerboseMode.SILENT)
                      .build())
              .runSingle()
              .getPrimaryResult()
              .getScore();
      return new Result(score, CALLS.sumThenReset());
    } catch (RunnerException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes the current call. */
  @Benchmark
  public @Nullable Object call() {
    int random = ThreadLocalRandom.current().nextInt() >>> 1;
    if ((++count & mask) != 0) {
      return call.run(random);
    }
    long start = System.nanoTime();
    Object result = call.run(random);
    latencies.recordValue(System.nanoTime() - start);
    return result;
  }

  /** Adds this thread's calls to the total. */
  @TearDown
  public void report() {
    CALLS.add(count);
  }
}
