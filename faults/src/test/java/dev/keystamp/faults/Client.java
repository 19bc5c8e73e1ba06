package dev.keystamp.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.faults.Call.Op;
import dev.keystamp.faults.Call.Outcome;
import dev.keystamp.faults.Call.Space;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;

/** A client JVM. It works until {@link Fleet} tells it to stop or goes away. */
final class Client {
  static final int WORKERS = 3;

  private static final long TICK_NANOS = MILLISECONDS.toNanos(10);
  private static final long STALL_NANOS = MILLISECONDS.toNanos(40);
  private static final long PROBE_PAUSE_MILLIS = 30;
  private static final long PARTING_MILLIS = 10_000;

  private final List<Thread> threads = new ArrayList<>();
  private final BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private final Ambush ambush = new Ambush();
  private volatile boolean working = true;

  /** Takes the URL, the run's directory, the client's number, its seat and the seed. */
  public static void main(String[] args) throws Exception {
    new Client()
        .run(
            args[0],
            Path.of(args[1]),
            Integer.parseInt(args[2]),
            Integer.parseInt(args[3]),
            Long.parseLong(args[4]));
  }

  /** The last thread of a client records its stalls. */
  static Path historyOf(Path directory, int client, int thread) {
    return directory.resolve("history-" + client + "-" + thread);
  }

  private void run(String url, Path directory, int number, int seat, long seed) throws Exception {
    Database database = new Database(directory);
    // Looking for a resource that is nowhere opens every jar, which is no leak.
    Client.class.getResource("nowhere");
    Usage before = Usage.now();
    KeystampCacheManager manager = manager(url, seat > 0);
    KeystampCacheManager writers = manager(url, false);
    Caches caches = Caches.open(manager, writers);
    Probe probe = new Probe(manager, caches, seat);
    Recorder stalls = new Recorder(historyOf(directory, number, WORKERS));
    start(() -> recordStalls(stalls));
    // Loading classes is no part of any deadline.
    probe.passes(0);
    for (int i = 0; i < WORKERS; i++) {
      Recorder history = new Recorder(historyOf(directory, number, i));
      long own = seed + (long) number * WORKERS + i;
      Worker worker = new Worker(caches, database, history, ambush, seat * WORKERS + i, own);
      start(() -> worker.run(() -> working));
    }
    System.out.println(before.line());
    obey(probe);
    working = false;
    for (Thread thread : threads) {
      thread.join(PARTING_MILLIS);
    }
    writers.close();
    manager.close();
    System.out.println(Usage.now().line());
    obey(probe);
  }

  private static KeystampCacheManager manager(String url, boolean near) {
    Properties settings = Limits.settings(near);
    settings.setProperty("keystamp.url", url);
    return new KeystampCachingProvider().getCacheManager(null, null, settings);
  }

  private void obey(Probe probe) throws IOException, InterruptedException {
    for (String order = orders.readLine();
        order != null && !order.equals("stop");
        order = orders.readLine()) {
      if (order.equals("usage")) {
        System.out.println(Usage.now().line());
      } else if (order.equals("ambush")) {
        ambush.lay();
        System.out.println("laid");
      } else {
        probeUntilNextOrder(probe, Integer.parseInt(order));
      }
    }
  }

  /** Reports the first success, and goes on writing for the other clients' listeners. */
  private void probeUntilNextOrder(Probe probe, int round)
      throws IOException, InterruptedException {
    long end = System.nanoTime() + Fleet.PATIENCE.toNanos();
    boolean reported = false;
    while (!orders.ready() && System.nanoTime() < end) {
      if (probe.passes(round) && !reported) {
        System.out.println(System.nanoTime());
        reported = true;
      }
      Thread.sleep(PROBE_PAUSE_MILLIS);
    }
  }

  private void recordStalls(Recorder stalls) {
    for (long last = System.nanoTime(); working && stalls.hasRoom(); ) {
      LockSupport.parkNanos(TICK_NANOS);
      long now = System.nanoTime();
      if (now - last > STALL_NANOS) {
        stalls.begin(Op.STALL, Space.PLAIN, Call.NOTHING, Call.NOTHING, last + TICK_NANOS);
        stalls.end(Outcome.OK);
      }
      last = now;
    }
  }

  private void start(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
    threads.add(thread);
  }
}
