package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inParallel;
import static dev.keystamp.contract.User.BY_EMAIL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.Change;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.management.ObjectName;

/** The second JVM. It answers each command on its input with one line. */
final class Worker {
  /** A key whose cached hash differs from JVM to JVM, as that of its enum does. */
  static final class Shift {
    private final DayOfWeek day;
    private final String name;
    private final int hash;

    Shift(DayOfWeek day, String name) {
      this.day = day;
      this.name = name;
      this.hash = Objects.hash(day, name);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Shift that
          && hash == that.hash
          && day == that.day
          && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  record Pair(String left, String right) {}

  private final BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private Clients clients = new Clients("");
  private KeystampCache<Long, User> users;

  /** Returns at the end of its input, and closes nothing. */
  public static void main(String[] arguments) {
    Worker worker = new Worker();
    for (String line = worker.next(); line != null; line = worker.next()) {
      try {
        System.out.println(worker.run(line.split(" ")));
      } catch (CacheException e) {
        System.out.println("failed: " + e.getMessage());
      }
    }
  }

  /** Equal keys, built from other objects and in another order when mirrored. */
  static List<Object> keys(boolean mirrored) {
    String same = "same";
    List<String> parts = mirrored ? List.of("b", "a") : List.of("a", "b");
    Map<String, Integer> map = new LinkedHashMap<>();
    parts.forEach(part -> map.put(part, (int) part.charAt(0)));
    return List.of(
        new Pair(same, mirrored ? new String(same) : same),
        map,
        new LinkedHashSet<>(parts),
        mirrored ? new ArrayList<>(List.of(1L, 2)) : List.of(1L, 2),
        new Shift(DayOfWeek.MONDAY, "early"),
        1L,
        1,
        "1");
  }

  static KeystampCache<Object, String> byAnyKey(Clients clients) {
    return clients.manager().createCache("any", new KeystampConfiguration<>());
  }

  /** Counts from four threads, and returns how often the processor ran. */
  static int count(Cache<Long, User> cache) {
    AtomicInteger runs = new AtomicInteger();
    inParallel(
        4,
        thread ->
            IntStream.range(0, 50)
                .map(i -> AtomicityTest.increment(cache, runs::incrementAndGet))
                .sum());
    return runs.get();
  }

  private String next() {
    try {
      return input.readLine();
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Says that it has stopped, and goes on at the next line. */
  private <T> T stop(T value) {
    System.out.println("stopped");
    next();
    return value;
  }

  private Object run(String[] words) {
    return switch (words[0]) {
      case "open" -> {
        clients = new Clients(words[1]);
        users = clients.open(User.indexed(Arrays.copyOfRange(words, 2, words.length)));
        yield "open";
      }
      case "close" -> {
        clients.close();
        clients.close();
        yield "closed";
      }
      case "take-keys" -> {
        KeystampCache<Object, String> cache = byAnyKey(clients);
        yield keys(true).stream().map(key -> cache.get(key) + " " + cache.remove(key)).toList();
      }
      case "count" -> count(users);
      case "increment-slowly" -> AtomicityTest.increment(users, () -> stop(0));
      case "load-slowly" -> users.getOrLoad(7L, id -> stop(Contract.OLD));
      case "load-by-email-slowly" ->
          users.getOrLoadBy(BY_EMAIL, Contract.OLD.email(), email -> stop(Contract.OLD), User::id);
      case "change-slowly" -> {
        try (Change change = users.changing(7L)) {
          yield stop("changed");
        }
      }
      case "stampede" -> Set.copyOf(inParallel(32, i -> users.getOrLoad(7L, id -> Contract.NEW)));
      case "fill" -> {
        users.putAll(User.many(200));
        users.getOrLoad(200L, id -> null);
        yield users.getOrLoad(201L, id -> stop(Contract.OLD));
      }
      case "use-everything" -> useEverything();
      case "leftovers" -> leftovers();
      default -> throw new IllegalArgumentException(words[0]);
    };
  }

  private Object useEverything() {
    Backend backend = new Backend();
    KeystampCache<Long, User> cache =
        clients.open(
            backend.listening(
                backend.reading(
                    User.indexed("near.max-entries=10", "statistics=on", "management=on"))));
    cache.clear();
    CacheAsideTest.Load.LOAD_ALL.run(cache, backend);
    cache.get(7L);
    return AtomicityTest.increment(cache, () -> {});
  }

  private static List<String> leftovers() {
    return Stream.concat(
            Thread.getAllStackTraces().keySet().stream().map(Thread::getName),
            ManagementFactory.getPlatformMBeanServer().queryNames(null, null).stream()
                .map(ObjectName::toString))
        .filter(name -> name.contains("keystamp") || name.startsWith("javax.cache"))
        .toList();
  }
}
