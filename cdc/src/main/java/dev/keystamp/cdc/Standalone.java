package dev.keystamp.cdc;

import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.inspect.Finding;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import javax.cache.CacheException;
import javax.cache.CacheManager;

/**
 * The follower as a process of its own. It takes Keystamp's usual settings, of which it needs those
 * for Redis and {@code keystamp.follow}, and learns from the applications what to follow.
 */
public final class Standalone {
  private Standalone() {}

  /**
   * Follows until the process is told to end. With the argument {@code check}, it prints what
   * stands in the way of that, changes nothing, and exits with 1 if something does.
   */
  public static void main(String[] args) throws InterruptedException {
    boolean check = List.of(args).equals(List.of("check"));
    if (args.length > 0 && !check) {
      System.err.println("The only argument is 'check'. The rest comes from Keystamp's settings.");
      System.exit(2);
    }
    try {
      CacheManager manager = new KeystampCachingProvider().getCacheManager();
      Runtime.getRuntime().addShutdownHook(new Thread(manager::close));
      if (check) {
        System.exit(report(Following.of(manager).diagnose()) ? 0 : 1);
      }
      Following.of(manager).lead();
    } catch (CacheException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
    new CountDownLatch(1).await();
  }

  private static boolean report(List<Finding> findings) {
    if (findings.isEmpty()) {
      throw new CacheException("There is nothing to check. Set keystamp.follow.url.");
    }
    for (Finding each : findings) {
      String line = each.level() + " " + each.message() + " " + Objects.toString(each.advice(), "");
      System.out.println(line.strip().replaceAll("\\p{Cc}", "?"));
    }
    return findings.stream().noneMatch(each -> each.level() == Finding.Level.FAIL);
  }
}
