package dev.keystamp.near;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.KeystampCache;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;

/** A second JVM with a near cache, which answers one line for each command. */
public final class Peer {
  private Peer() {}

  public static void main(String[] args) throws IOException {
    KeystampCache<String, String> cache =
        new Fleet()
            .manager(args[0], Arrays.copyOfRange(args, 1, args.length))
            .createCache(Fleet.CACHE, Fleet.near());
    Ears<String, String> ears = new Ears.ForExpiry<>();
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      String[] words = line.split(" ");
      System.out.println(
          switch (words[0]) {
            case "get" -> cache.get(words[1]);
            case "hold" -> Fleet.hold(cache, words[1]);
            case "swap" -> cache.getAndPut(words[1], words[2]);
            case "listen" -> ears.on(cache).heard().toString();
            case "events" -> String.join(",", ears.await(Integer.parseInt(words[1])));
            default -> throw new IllegalArgumentException(line);
          });
    }
  }
}
