package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.List;

/** An application with a near cache of "prices". */
final class OtherJvm {
  private OtherJvm() {}

  static ChildJvm start(String url, String name) {
    return ChildJvm.start(
        List.of("-Dkeystamp.jvm-name=" + name, "-Dkeystamp.timeout=30s"), OtherJvm.class, url);
  }

  /** Takes lines such as "get 7 100", "invalidate 7" and "hold 7". */
  public static void main(String[] args) throws IOException {
    try (KeystampCacheManager manager =
        new KeystampCachingProvider().getCacheManager(URI.create(args[0]), null)) {
      KeystampCache<Long, String> prices =
          manager.createCache(
              "prices", new KeystampConfiguration<Long, String>().set("near.max-entries", "10"));
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        String[] words = line.split(" ");
        long key = Long.parseLong(words[1]);
        switch (words[0]) {
          case "invalidate" -> prices.invalidate(key);
          // Only a near cache hands out the same object twice.
          case "hold" -> Await.until("a near hit", () -> prices.get(key) == prices.get(key));
          default -> {
            for (int left = Integer.parseInt(words[2]); left > 0; left--) {
              prices.get(key);
            }
          }
        }
        System.out.println("done");
      }
    }
  }
}
