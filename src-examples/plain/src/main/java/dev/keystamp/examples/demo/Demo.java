package dev.keystamp.examples.demo;

import dev.keystamp.examples.NearCacheInTwoJvms;
import dev.keystamp.examples.PlainJCache;
import dev.keystamp.examples.SlowReader;
import dev.keystamp.examples.UserDirectory;
import java.io.IOException;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.cache.CacheException;

/** Runs the examples under a prefix made for this run, shows their entries, and deletes them. */
public final class Demo {
  private static final int PARTING_SECONDS = 10;

  private Demo() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    // Below the user's prefix, so that an ACL for that prefix covers it.
    String prefix =
        Objects.requireNonNullElse(System.getenv("KEYSTAMP_PREFIX"), "keystamp")
            + ":demo-"
            + UUID.randomUUID().toString().substring(0, 8);
    System.setProperty("keystamp.prefix", prefix);

    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> awaitCleanUp(ended)));
    try (OwnCaches caches = new OwnCaches()) {
      runExamples(args);
      heading("What is in Redis");
      caches.describe().forEach(System.out::println);
    } catch (CacheException e) {
      System.err.println("error: " + e.getMessage());
      ended.complete(false);
      System.exit(1);
    } finally {
      ended.complete(true);
    }
    System.out.println();
    System.out.println("Deleted the keys under " + prefix + ".");
  }

  private static void runExamples(String[] args) throws IOException, InterruptedException {
    heading("Plain JCache (PlainJCache.java)");
    PlainJCache.main(args);
    heading("Secondary keys (UserDirectory.java)");
    UserDirectory.main(args);
    heading("A slow reader races a writer (SlowReader.java)");
    SlowReader.main(args);
    heading("A near cache in two JVMs (NearCacheInTwoJvms.java)");
    NearCacheInTwoJvms.main(args);
  }

  /** Lets the clean-up run after Ctrl-C. */
  private static void awaitCleanUp(CompletableFuture<Boolean> ended) {
    ended.completeOnTimeout(false, PARTING_SECONDS, TimeUnit.SECONDS).join();
  }

  private static void heading(String text) {
    System.out.println();
    System.out.println("== " + text);
  }
}
