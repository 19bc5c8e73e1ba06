package dev.keystamp.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.KeystampConfiguration;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;

/** A second JVM reads from its own memory, and still sees each write as soon as it has returned. */
public final class NearCacheInTwoJvms {
  private static final int WRITES = 100;

  private NearCacheInTwoJvms() {}

  private static Cache<String, Integer> stockOf(CacheManager manager) {
    return manager.createCache(
        "stock", new KeystampConfiguration<String, Integer>().setNearMaxEntries(10_000));
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Process reader = startReader();
    try (PrintWriter questions = new PrintWriter(reader.outputWriter(UTF_8), true);
        CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      Cache<String, Integer> stock = stockOf(manager);
      BufferedReader answers = reader.inputReader(UTF_8);

      int stale = 0;
      for (int count = 1; count <= WRITES; count++) {
        stock.put("tea", count); // Returns once the reader has dropped its copy.
        questions.println("tea");
        String answer = answers.readLine();
        if (answer == null) {
          throw new IOException("The second JVM has ended");
        }
        if (!answer.equals(String.valueOf(count))) {
          stale++;
        }
      }
      System.out.println("writes in this JVM: " + WRITES);
      System.out.println("stale reads in the other: " + stale);
    } finally {
      reader.waitFor();
    }
  }

  /** Starts a JVM with this one's class path and Keystamp settings. */
  private static Process startReader() throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith("keystamp.")) {
        command.add("-D" + name + "=" + System.getProperty(name));
      }
    }
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Reader.class.getName()));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /** The second JVM, which answers each key on its input with the key's value. */
  public static final class Reader {
    private Reader() {}

    public static void main(String[] args) {
      try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
        Cache<String, Integer> stock = stockOf(manager);
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
            .lines()
            .forEach(
                key -> {
                  stock.get(key); // Leaves a copy in this JVM, which answers the next get.
                  System.out.println(stock.get(key));
                });
      }
    }
  }
}
